#pragma once

#include "selection/policy.hpp"

namespace colltool::convert {

struct Conversion {
  std::string text;
  rules::Findings losses;  // at their places in the original
};

// Writes the rules in another format, for `target` to read. Throws Error if that has no meaning.
Conversion to_format(const rules::RuleFile& file, rules::Format to, rules::Target target,
                     const registry::Registry& registry);

}  // namespace colltool::convert
