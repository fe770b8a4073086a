// Changes what a tree chooses for some calls, and for no others.
#pragma once

#include "mpich/tree.hpp"

namespace colltool::mpich {

// The calls of this collective that meet all conditions get what `source` chooses for them. The conditions
// are tested in their order. Both trees must be valid, and `source` may be a leaf. Throws Error unless `tree`
// has the collective at its top.
void graft(Tree& tree, Call call, const std::vector<Test>& conditions, const Tree& source);

// Each parameter is NAME=VALUE.
Tree leaf_for(const Algorithm& algorithm, const std::vector<std::string>& parameters);

}  // namespace colltool::mpich
