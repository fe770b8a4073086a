#pragma once

#include "mpi/arguments.hpp"
#include "mpi/datatypes.hpp"

namespace colltool::mpi {

// Describes the commonest calls in a few instructions: regular, valid, not empty, with predefined dense
// types and operations, and needing no copy. For any other it returns false, and Call does the work.
template <Collective C>
[[gnu::always_inline]] inline bool describe_quickly(const Arguments& a, const colltool_shape& shape,
                                                    colltool_operands& operands) {
  if constexpr (is_irregular(C)) return false;
  operands = {{sizeof(colltool_call), C, a.root, 0, 1, 1}, a.send.buffer, a.recv.buffer};
  if constexpr (C == COLLTOOL_BARRIER) return true;
  if (has_root(C) && static_cast<unsigned>(a.root) >= static_cast<unsigned>(shape.ranks)) return false;
  const Roles roles = roles_of(C, a, a.root == shape.rank);
  if (roles.in_place && (is_alltoall(C) || is_reduce_scatter(C))) return false;
  const auto is_usable = [](const void* buffer) { return buffer != nullptr && buffer != MPI_IN_PLACE; };
  if ((roles.sends && !is_usable(a.send.buffer)) || (roles.receives && !is_usable(a.recv.buffer)))
    return false;
  if (roles.sends && roles.receives) {
    if (a.send.buffer == a.recv.buffer) return false;
    if (!is_reduction(C) && (a.send.type != a.recv.type || a.send.count != a.recv.count)) return false;
  }
  const bool uses_recv = is_reduction(C) || roles.receives;
  const MPI_Count count = uses_recv ? a.recv.count : a.send.count;
  const TypeInfo* type = predefined.find(uses_recv ? a.recv.type : a.send.type);
  if (type == nullptr || !type->is_dense || count <= 0) return false;
  operands.call.in_place = roles.in_place;
  operands.call.bytes = count * type->size;
  if constexpr (is_reduction(C)) {
    operands.call.element_bytes = type->size;
    operands.reducer = predefined.kernel(a.op, *type);
    return operands.reducer != nullptr;
  }
  return true;
}

}  // namespace colltool::mpi
