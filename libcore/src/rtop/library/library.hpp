// The operator library. Its states are flat, and start with the result.
#pragma once

#include <colltool/rtop/table.hpp>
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

// A base class hides an operator's members from packing, so it names a type of their layout as `Parameters`.
template <class Op>
inline constexpr RTOp_RTOp_vtbl_t builtin_table = [] {
  RTOp_RTOp_vtbl_t made = detail::Adapter<Op>::make_table();
  if constexpr (!std::is_empty_v<Op>) {
    static_assert(sizeof(typename Op::Parameters) == sizeof(Op));
    made.obj_data_vtbl = &detail::Packing<typename Op::Parameters>::table;
  }
  return made;
}();

template <class... Ops>
Tables tables_of() {
  return {&builtin_table<Ops>...};
}

}  // namespace colltool::rtop
