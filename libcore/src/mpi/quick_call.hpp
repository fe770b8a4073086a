#pragma once

#include <algorithm>

#include "mpi/arguments.hpp"
#include "mpi/datatypes.hpp"

namespace colltool::mpi {

inline bool is_usable_buffer(const void* buffer) { return buffer != nullptr && buffer != MPI_IN_PLACE; }

// The bytes of this rank's own block, or -1 unless the side is valid, with predefined dense types. Fills
// in `blocks` if the side has some.
template <Collective C, bool HasBlocks>
[[gnu::always_inline]] inline int64_t describe_side_quickly(const Side& side, const colltool_shape& shape,
                                                            colltool_block* blocks) {
  const TypeInfo* type = C == COLLTOOL_ALLTOALLW ? nullptr : predefined.find(side.type);
  if (!is_usable_buffer(side.buffer)) return -1;
  if constexpr (!HasBlocks)
    return type != nullptr && type->is_dense ? side.count * static_cast<int64_t>(type->size) : -1;
  if (side.counts.data == nullptr || (C != COLLTOOL_REDUCE_SCATTER && side.displacements.data == nullptr))
    return -1;
  int64_t end = 0;
  for (int rank = 0; rank < shape.ranks; ++rank) {
    if (C == COLLTOOL_ALLTOALLW && side.types != nullptr) type = predefined.find(side.types[rank]);
    if (type == nullptr || !type->is_dense || side.counts[rank] < 0) return -1;
    const int64_t offset = C == COLLTOOL_REDUCE_SCATTER
                               ? end
                               : side.displacements[rank] * (C == COLLTOOL_ALLTOALLW ? 1 : type->extent);
    blocks[rank] = {offset, side.counts[rank] * type->size};
    end = offset + static_cast<int64_t>(blocks[rank].bytes);
  }
  return static_cast<int64_t>(blocks[shape.rank].bytes);
}

// As describe_quickly, below, for an irregular collective. `blocks` has room for two for each rank.
template <Collective C>
[[gnu::always_inline]] inline bool describe_blocks_quickly(const Arguments& a, const colltool_shape& shape,
                                                           colltool_block* blocks,
                                                           colltool_operands& operands) {
  constexpr bool send_has_blocks = is_scatter(C) || is_alltoall(C) || is_reduction(C);
  constexpr bool recv_has_blocks = !is_scatter(C) && !is_reduction(C);
  if (has_root(C) && static_cast<unsigned>(a.root) >= static_cast<unsigned>(shape.ranks)) return false;
  const Roles roles = roles_of(C, a, a.root == shape.rank);
  if (roles.in_place && (is_alltoall(C) || is_reduction(C))) return false;
  const int64_t sent = roles.sends ? describe_side_quickly<C, send_has_blocks>(a.send, shape, blocks) : 0;
  const int64_t received =
      !roles.receives    ? 0
      : !is_reduction(C) ? describe_side_quickly<C, recv_has_blocks>(a.recv, shape, blocks + shape.ranks)
      : is_usable_buffer(a.recv.buffer) ? sent
                                        : -1;
  if (sent < 0 || received < 0 ||
      (roles.sends && roles.receives && (sent != received || a.send.buffer == a.recv.buffer)))
    return false;
  operands = {a.send.buffer,
              a.recv.buffer,
              nullptr,
              {sizeof(colltool_call), C, a.root, roles.in_place, 1, 1,
               is_alltoall(C) ? 0 : static_cast<uint64_t>(std::max(sent, received)),
               roles.sends && send_has_blocks ? blocks : nullptr,
               roles.receives && recv_has_blocks ? blocks + shape.ranks : nullptr}};
  if constexpr (is_reduction(C)) {
    const TypeInfo& type = *predefined.find(a.send.type);
    operands.call.element_bytes = type.size;
    operands.reducer = predefined.kernel(a.op, type);
    return operands.reducer != nullptr;
  }
  return true;
}

// Describes the commonest calls in a few instructions: regular, valid, not empty, with predefined dense
// types and operations, and needing no copy. For any other it returns false, and Call does the work.
template <Collective C>
[[gnu::always_inline]] inline bool describe_quickly(const Arguments& a, const colltool_shape& shape,
                                                    colltool_operands& operands) {
  if constexpr (is_irregular(C)) return false;
  operands = {a.send.buffer, a.recv.buffer, nullptr, {sizeof(colltool_call), C, a.root, 0, 1, 1}};
  if constexpr (C == COLLTOOL_BARRIER) return true;
  if (has_root(C) && static_cast<unsigned>(a.root) >= static_cast<unsigned>(shape.ranks)) return false;
  const Roles roles = roles_of(C, a, a.root == shape.rank);
  if (roles.in_place && (is_alltoall(C) || is_reduce_scatter(C))) return false;

  if ((roles.sends && !is_usable_buffer(a.send.buffer)) ||
      (roles.receives && !is_usable_buffer(a.recv.buffer)))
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
