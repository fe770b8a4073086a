#include <fmt/format.h>

#include <mutex>

#include "base/notice.hpp"
#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"
#include "mpi/native.hpp"
#include "mpi/runtime.hpp"
#include "mpi/translate.hpp"

namespace colltool::mpi {
namespace {

constexpr const char* invalid_arguments = "the arguments are invalid";

// The same call with only this rank in it, and so only its own block.
Arguments for_this_rank_alone(Arguments a, int rank) {
  a.comm = runtime.quiet_self;
  a.root = 0;
  const CollectiveTraits& traits = traits_of(a.collective);
  if (has_all_pairs(a.collective) || traits.reduces) return a;
  const auto own_block = [&](Division division, auto* buffer, MPI_Count count, MPI_Datatype type,
                             Numbers& counts, Numbers& displacements) {
    if (has_uneven_blocks(division)) {
      counts = counts.from(rank);
      displacements = displacements.from(rank);
    }
    const int64_t offset = division == Division::equal_blocks ? rank * count * inspect_type(type)->extent : 0;
    return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(buffer) + offset);
  };
  a.send = own_block(traits.send, a.send, a.send_count, a.send_type, a.send_counts, a.send_displs);
  a.recv = own_block(traits.recv, a.recv, a.recv_count, a.recv_type, a.recv_counts, a.recv_displs);
  return a;
}

// MPIs differ here, and so do builds of one, so the call is tried.
bool host_refuses(const Arguments& alone) {
  const std::scoped_lock lock(runtime.quiet_self_collectives);
  ConvertedArrays arrays;
  return call_native(alone, Form::blocking, arrays, nullptr) != MPI_SUCCESS;
}

// Only a report shows it.
const char* missing_kernel(MPI_Op op, const TypeInfo& type, const char* consequence) {
  if (runtime.observer == nullptr) return "";
  return interned(fmt::format("there is no kernel for {} on {}{}",
                              reduce::operation_names.at(predefined.operation(op)), name_of_type(type),
                              consequence));
}

}  // namespace

void Call::translate_any(const Arguments& arguments) {
  switch (arguments.collective) {
#define COLLTOOL_CASE(ID, Name, name) \
  case COLLTOOL_##ID:                 \
    return translate<COLLTOOL_##ID>(arguments, [&]() -> const Arguments& { return arguments; });
    COLLTOOL_COLLECTIVES(COLLTOOL_CASE)
#undef COLLTOOL_CASE
  }
}

bool Call::leave_unserved(MPI_Comm comm, const char* refusal) {
  leave_to_host(refusal);
  int is_inter = 0;
  if ((runtime.observer == nullptr && !runtime.sums_exactly) || comm == MPI_COMM_NULL ||
      host.Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
    return false;
  host.Comm_rank(comm, &rank);
  host.Comm_size(comm, &ranks);
  return is_inter == 0;
}

void Call::translate_unserved(const Arguments& arguments, const char* refusal) {
  describe({.call = {sizeof(colltool_call), arguments.collective}});
  if (!leave_unserved(arguments.comm, refusal) || is_among_neighbors(arguments.collective)) return;
  translate_any(arguments);
  leave_to_host(refusal);
}

void Call::describe(const colltool_operands& described) {
  clear();
  operands = described;
}

void Call::leave_to_host(const char* reason) {
  has_extras_ = true;
  host_reason = reason;
}

void Call::refuse(Collective collective, int root) {
  operands = {.call = {sizeof(colltool_call), collective, root, 0, 1, 1}};
  validity = team::Validity::left_to_host;
  leave_to_host(invalid_arguments);
}

SideView Call::view_with_care(PackedSide& packed, const Side& side, Division division, Hazard hazard) {
  const SideView view = packed.describe(side, division, rank, ranks, hazard);
  note_pieces(packed);
  return view;
}

void Call::note_pieces(const PackedSide& packed) {
  if (!packed.is_in_pieces()) return;
  has_extras_ = true;
  packing = this;
}

void Call::translate_among_neighbors(const Arguments& a) {
  const Neighborhood* neighborhood = Communicator::find(a.comm)->neighborhood();
  if (neighborhood == nullptr || a.send == MPI_IN_PLACE) return refuse(a.collective, 0);
  const auto view = [&](PackedSide& packed, bool is_send, const Neighborhood::Edges& edges) {
    const bool is_one_block = is_send && gathers_from_neighbors(a.collective);
    const auto count = static_cast<int>(edges.blocks.size());
    const SideView result =
        packed.describe(rare().edge_blocks.arrange(a, is_send, edges), Division::placed_blocks, -1,
                        is_one_block ? std::min(count, 1) : count, Hazard::none);
    if (is_one_block) packed.repeat_block(count);
    note_pieces(packed);
    return result;
  };
  const SideView sent = view(send_, true, neighborhood->out), received = view(recv_, false, neighborhood->in);
  if (sent.type == nullptr || received.type == nullptr) return refuse(a.collective, 0);
  operands = {sent.address,
              received.address,
              nullptr,
              {sizeof(colltool_call), a.collective, 0, 0, 1, 1, 0, send_.blocks(), recv_.blocks(), nullptr,
               neighborhood->neighbors.get()}};
  may_differ_from_host = neighborhood->has_tight_ring;
}

void Call::note_own_sizes_differ(uint64_t sent, uint64_t received) {
  const Collective c = operands.call.collective;
  // Programs do offer more room than is sent, against the standard, and MPI libraries let them.
  if (sent < received && !has_message_size(c)) return;
  // Where there is no root, all ranks are likely to do the same, and can all go to the host.
  const bool is_for_host = sent < received && !has_root(c) && !is_irregular(c);
  validity = is_for_host ? team::Validity::left_to_host : team::Validity::truncated;
  leave_to_host("the send and receive sizes differ");
}

// One address for both buffers, or for both of this rank's own blocks, is an error, but a common one.
void Call::note_shared_address(const Arguments& a) {
  const Collective c = a.collective;
  const bool is_one_buffer = a.send == a.recv;
  // With other types or with displacements, the two need not overlap.
  const bool may_overlap =
      is_reduction(c) || (a.send_type == a.recv_type && !(is_irregular(c) && has_all_pairs(c)));
  if (host_reason != nullptr || a.send == nullptr || !may_overlap || is_empty(operands.call)) return;
  // Only where each block is its own source does the trial change no data.
  const bool can_try = is_reduction(c) || has_all_pairs(c) || own_blocks_coincide(c) ||
                       (is_one_buffer && rank == 0 && !is_irregular(c));
  if (can_try && host_refuses(for_this_rank_alone(a, rank))) {
    validity = team::Validity::left_to_host;
    leave_to_host(invalid_arguments);
  } else if (is_one_buffer && (is_reduction(c) || !is_irregular(c))) {
    view_with_care(send_, a.send_side(), traits_of(c).send, Hazard::overlap);
  }
}

void Call::translate_operation(MPI_Op op, const TypeInfo& type) {
  colltool_call& call = operands.call;
  call.element_bytes = std::max<uint64_t>(type.size, 1);
  if (op == MPI_OP_NULL || op == MPI_REPLACE || op == MPI_NO_OP) return refuse(call.collective, call.root);
  operation_without_kernel = predefined.operation(op);
  if (operation_without_kernel < 0) {
    if (host.Op_commutative(op, &call.commutative) != MPI_SUCCESS) return refuse(call.collective, call.root);
  } else if (!type.is_predefined || type.size == 0 || !host_reduces(op, type)) {
    return leave_to_host(missing_kernel(op, type, ""));
  } else {
    note = missing_kernel(op, type, ", so the host MPI combines the elements");
  }
  has_extras_ = true;
  has_user_operation_ = true;
  rare().reducer.bind(op, type);
  operands.reducer = &rare_->reducer;
}

void Call::try_to_defer_reduction() {
  // A rank then combines every rank's operand, where the host MPI would share that work out.
  constexpr uint64_t most_bytes = 1 << 20, most_further_bytes = 32 << 10;
  const uint64_t bytes = message_size(operands.call, ranks);
  if (bytes > most_bytes || bytes * std::max(ranks - 2, 0) > most_further_bytes) return;
  defers_reduction = true;
  operands.reducer = &rare_->deferred;
  packing = this;
}

void Call::pack(bool takes_packer) {
  if (defers_reduction) rare_->deferred.begin(operands.call.bytes * ranks);
  takes_packer &= !defers_reduction;
  const auto is_copied = [&](const PackedSide& side) {
    return side.is_in_pieces() &&
           (!takes_packer || side.needs_whole_copy(/*may_call_mpi=*/form == Form::blocking));
  };
  if (send_.is_in_pieces()) operands.send = is_copied(send_) ? send_.make_room() : nullptr;
  if (is_copied(send_)) send_.pack_all();
  if (recv_.is_in_pieces()) operands.recv = is_copied(recv_) ? recv_.make_room() : nullptr;
  const bool streams_send = send_.is_in_pieces() && !is_copied(send_);
  packer_.is_in_place = streams_send && send_.is_replaced_in_step() ? 1 : 0;
  operands.call.packer = streams_send || (recv_.is_in_pieces() && !is_copied(recv_)) ? &packer_ : nullptr;
  if (!is_copied(recv_)) return;
  const colltool_call& call = operands.call;
  if (call.collective == COLLTOOL_BCAST ? rank == call.root
                                        : call.in_place != 0 && is_reduction(call.collective)) {
    recv_.pack_all();
  } else if (call.in_place != 0) {
    recv_.pack_block(rank);
  }
}

void Call::unpack() {
  if (defers_reduction) rare_->deferred.finish(rare_->reducer);
  const colltool_call& call = operands.call;
  const bool is_unchanged =
      call.collective == COLLTOOL_BCAST ? rank == call.root : call.collective == COLLTOOL_EXSCAN && rank == 0;
  if (!is_unchanged && operands.recv != nullptr) recv_.unpack_all();
  if (form != Form::persistent) clear_extras();
}

void Call::hold_handles() {
  if (!has_extras_) return;
  send_.hold_types();
  recv_.hold_types();
  if (has_user_operation()) rare_->reducer.hold();
}

void Call::clear_extras() {
  send_.clear();
  recv_.clear();
  if (std::exchange(has_user_operation_, false)) rare_->reducer.release();
  defers_reduction = false;
  operation_without_kernel = -1;
  note = nullptr;
  packing = nullptr;
  host_reason = nullptr;
  validity = team::Validity::valid;
  has_extras_ = false;
}

}  // namespace colltool::mpi
