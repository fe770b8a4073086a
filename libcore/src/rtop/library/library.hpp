// The operator library. Its states are flat, and start with the result.
#pragma once

#include <cmath>
#include <colltool/rtop/table.hpp>
#include <vector>

namespace colltool::rtop {

using Tables = std::vector<const RTOp_RTOp_vtbl_t*>;

Tables arithmetic_operators();
Tables searching_operators();
Tables exact_operators();
Tables transforming_operators();

// All of the above.
Tables real_operators();

Tables complex_reductions();
Tables complex_transformations();

// The type of a linear combination's parameters, and the number of doubles among them.
extern const RTOp_obj_type_vtbl_t coefficient_list;
int count_coefficients(const void* parameters);

// Whether a sum of squares has lost nothing that matters to overflow or underflow.
inline bool is_trustworthy(double squares) { return squares > 0x1p-900 && squares < INFINITY; }

// The element with this global index, or null if the chunk lacks it.
template <class Vector>
auto* find_element(const Vector& vector, Index index) {
  const bool is_here = index > vector.global_offset && index - vector.global_offset <= vector.sub_dim;
  return is_here ? &vector.values[(index - vector.global_offset - 1) * vector.values_stride] : nullptr;
}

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
  // For an operator that takes complex vectors as pairs of doubles.
  if constexpr (requires { Op::letters; }) made.reserved[0] = Op::letters;
  return made;
}();

template <class... Ops>
Tables tables_of() {
  return {&builtin_table<Ops>...};
}

}  // namespace colltool::rtop
