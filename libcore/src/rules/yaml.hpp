// colltool's own format.
#pragma once

#include "rules/findings.hpp"

namespace colltool::rules {

// Takes normalised text, and throws Unreadable. Names of components and algorithms are not checked here.
RuleFile read_yaml(const std::string& text, Findings& findings);

}  // namespace colltool::rules
