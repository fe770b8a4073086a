#pragma once

#include "selection/policy.hpp"

namespace colltool::selection {

struct Conversion {
  std::string text;
  rules::Findings losses;  // at their places in the original
};

// Writes the rules in another format, for `target` to read. Throws Error if that has no meaning.
Conversion convert(const rules::RuleFile& file, rules::Format to, rules::Target target,
                   const registry::Registry& registry);

}  // namespace colltool::selection
