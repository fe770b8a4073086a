// Writes colltool's own format.
#pragma once

#include "rules/model.hpp"

namespace colltool::edit {

// Writes the origin and the live rules. Each line of `title` becomes a comment at the top.
std::string write_yaml(const rules::RuleFile& file, std::string_view title = "");

// One rule as write_yaml spells it: "  - {...}\n".
std::string yaml_rule(const rules::Rule& rule);

// "# line\n" for each line.
std::string as_comment(std::string_view text);

}  // namespace colltool::edit
