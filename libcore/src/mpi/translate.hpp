// From MPI's handles to a call in packed bytes. It is inlined into each wrapper, which keeps only what its
// collective needs; what is rare stays out of line, in call.cpp.
#pragma once

#include "mpi/call.hpp"
#include "mpi/runtime.hpp"

namespace colltool::mpi {

template <Division D>
[[gnu::always_inline]] inline SideView Call::view_of(PackedSide& packed, const Side& side,
                                                     const TypeInfo* predefined_type, Hazard hazard) {
  // MPI_BOTTOM is 0, and MPI_IN_PLACE is 1 or -1.
  const bool is_special_address = reinterpret_cast<uintptr_t>(side.buffer) + 1 <= 2;
  if (has_uneven_blocks(D) || hazard != Hazard::none || predefined_type == nullptr ||
      !predefined_type->is_dense || side.count < 0 || is_special_address || runtime.stages_buffers)
      [[unlikely]] {
    const Side copy = side;  // so that the arguments stay in registers otherwise
    return view_with_care(packed, copy, D, hazard);
  }
  return {side.buffer, side.count * predefined_type->size, predefined_type};
}

// In a gather or scatter of any kind, on a rank that has both buffers.
[[gnu::always_inline]] inline bool Call::own_blocks_coincide(Collective c) const {
  if (is_reduction(c) || has_all_pairs(c)) return false;
  const colltool_call& call = operands.call;
  const colltool_block* blocks = is_scatter(c) ? call.send_blocks : call.recv_blocks;
  const int64_t offset = is_irregular(c) ? blocks[rank].offset : rank * call.bytes;
  const auto sent = reinterpret_cast<uintptr_t>(operands.send),
             received = reinterpret_cast<uintptr_t>(operands.recv);
  return (is_scatter(c) ? sent + offset == received : received + offset == sent) && packing == nullptr;
}

template <Collective C, typename Restate>
[[gnu::always_inline]] inline void Call::translate(const Arguments& a, Restate restate) {
  constexpr CollectiveTraits traits = traits_of(C);
  clear();
  if (is_among_neighbors(C)) return translate_among_neighbors(a);
  if (has_root(C) && static_cast<unsigned>(a.root) >= static_cast<unsigned>(ranks)) [[unlikely]]
    return refuse(C, a.root);
  const Roles roles = roles_of(a, a.root == rank);
  // Algorithms of these two families are never told to work in place: one side is packed or copied.
  const bool replaces_place = roles.in_place && has_all_pairs(C);
  const bool sends = roles.sends || replaces_place;
  const bool receives = roles.receives && !(C == COLLTOOL_EXSCAN && rank == 0 && !roles.in_place);

  const Side send_side = replaces_place ? a.recv_side() : a.send_side();
  Side recv_side = a.recv_side();
  const TypeInfo* recv_type = is_reduction(C) || receives ? predefined.find(recv_side.type) : nullptr;
  const TypeInfo* send_type = is_reduction(C) ? recv_type : sends ? predefined.find(send_side.type) : nullptr;
  SideView sent, received;
  if (sends)
    sent = view_of<traits.send>(send_, send_side, send_type,
                                replaces_place && !is_reduction(C) ? Hazard::replaced_in_step : Hazard::none);
  if (sends && sent.type == nullptr) [[unlikely]]
    return refuse(C, a.root);
  if (C == COLLTOOL_REDUCE_SCATTER) recv_side.count = a.recv_counts[rank];
  if (receives)
    received = view_of<traits.recv>(recv_, recv_side, recv_type,
                                    replaces_place && is_reduction(C) ? Hazard::overlap : Hazard::none);
  if (receives && received.type == nullptr) [[unlikely]]
    return refuse(C, a.root);

  const TypeInfo* type = sends ? sent.type : received.type;
  const bool has_bytes = traits.send != Division::placed_blocks || traits.recv != Division::placed_blocks;
  // Field by field: a whole struct would first be zeroed, by an instruction that is slow to start.
  operands.send = sent.address;
  operands.recv = received.address;
  operands.reducer = is_reduction(C) ? predefined.kernel(a.op, *type) : nullptr;
  colltool_call& call = operands.call;
  call.size = sizeof call;
  call.collective = C;
  call.root = a.root;
  call.in_place = roles.in_place && !has_all_pairs(C);
  call.commutative = 1;
  call.element_bytes = is_reduction(C) ? type->size : 1;
  call.bytes = !has_bytes ? 0 : sends ? sent.own_bytes : received.own_bytes;
  call.send_blocks = sends && has_uneven_blocks(traits.send) ? send_.blocks() : nullptr;
  call.recv_blocks = receives && has_uneven_blocks(traits.recv) ? recv_.blocks() : nullptr;
  call.packer = nullptr;
  call.neighbors = nullptr;
  if (is_reduction(C) && operands.reducer == nullptr) [[unlikely]]
    translate_operation(a.op, *type);
  if (!roles.sends || !receives) return;

  if (!is_reduction(C) && sent.own_bytes != received.own_bytes) [[unlikely]]
    note_own_sizes_differ(sent.own_bytes, received.own_bytes);
  if (a.send == a.recv || own_blocks_coincide(C)) [[unlikely]]
    note_shared_address(restate());
}

}  // namespace colltool::mpi
