// colltool's own format.
#pragma once

#include "rules/findings.hpp"

namespace colltool::rules {

// Takes normalised text, and throws Unreadable. Names of components and algorithms are not checked here.
RuleFile read_yaml(const std::string& text, Findings& findings);

// Writes the origin and the live rules. Each line of `title` becomes a comment at the top.
std::string write_yaml(const RuleFile& file, std::string_view title = "");

// One rule as write_yaml spells it: "  - {...}\n".
std::string yaml_rule(const Rule& rule);

// "# line\n" for each line.
std::string as_comment(std::string_view text);

}  // namespace colltool::rules
