// The operator library. Its states are flat, and start with the result.
#pragma once

#include <RTOp.h>

#include <vector>

namespace colltool::rtop {

using Tables = std::vector<const RTOp_RTOp_vtbl_t*>;

Tables arithmetic_operators();
Tables searching_operators();
Tables exact_operators();
Tables transforming_operators();

// What the library's operators have in common.
template <int Inputs, int Targets = 0, bool CoordInvariant = true>
struct Builtin {
  static constexpr int inputs = Inputs;
  static constexpr int targets = Targets;
  static constexpr bool commutative = true;
  static constexpr bool coord_invariant = CoordInvariant;
};

}  // namespace colltool::rtop
