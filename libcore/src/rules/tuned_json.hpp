#pragma once

#include "rules/tree.hpp"

namespace colltool::rules {

// The JSON format of Open MPI 6's tuned. Throws Unreadable.
std::vector<Rule> read_tuned_json(const TreeNode& root, Target target, Findings& findings);

}  // namespace colltool::rules
