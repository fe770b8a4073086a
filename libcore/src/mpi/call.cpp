#include "mpi/call.hpp"

#include <fmt/format.h>

#include <mutex>

#include "mpi/errors.hpp"
#include "mpi/native.hpp"
#include "mpi/runtime.hpp"

namespace colltool::mpi {
namespace {

using SideForm = PackedSide::Form;

constexpr const char* invalid_arguments = "the arguments are invalid";

SideForm send_form(Collective c) {
  if (c == COLLTOOL_REDUCE_SCATTER) return SideForm::counted_blocks;
  if (!is_scatter(c) && !is_alltoall(c) && !is_reduce_scatter(c)) return SideForm::single;
  return is_irregular(c) ? SideForm::placed_blocks : SideForm::block_for_each_rank;
}

SideForm recv_form(Collective c) {
  if (c == COLLTOOL_BCAST || is_reduction(c) || is_scatter(c)) return SideForm::single;
  return is_irregular(c) ? SideForm::placed_blocks : SideForm::block_for_each_rank;
}

// One address for both buffers is an error, but a common one. With other types or with displacements, the
// two need not overlap.
bool is_aliased(const Arguments& a, Roles roles) {
  return roles.sends && roles.receives && a.send.buffer == a.recv.buffer && a.send.buffer != nullptr &&
         a.send.type == a.recv.type && (is_reduction(a.collective) || !is_irregular(a.collective));
}

// Only a call that is sure to fail may go to the host MPI, since the other ranks may be served. MPIs differ
// here, and so do builds of one, so the call is tried on this rank alone.
bool host_refuses(Arguments a) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  a.comm = runtime.quiet_self;
  a.root = 0;
  ConvertedArrays arrays;
  return call_native(a, Form::blocking, arrays, nullptr) != MPI_SUCCESS;
}

}  // namespace

bool Call::describe_sides(const Arguments& a, const colltool_shape& shape, Roles roles) {
  const Collective c = a.collective;
  // Algorithms of these two families never work in place: one side is a copy of the user's buffer.
  const bool copies_input = roles.in_place && is_alltoall(c);
  const bool copies_output = roles.in_place && is_reduce_scatter(c);
  sends_ = roles.sends || copies_input || copies_output;
  receives_ = roles.receives && !(c == COLLTOOL_EXSCAN && shape.rank == 0 && !roles.in_place);
  const bool aliased = is_aliased(a, roles);
  if (sends_ &&
      !send_.describe(roles.sends ? a.send : a.recv, send_form(c), shape.ranks, copies_input || aliased))
    return false;
  Side recv = a.recv;
  if (c == COLLTOOL_REDUCE_SCATTER) recv.count = a.recv.counts[shape.rank];
  if (receives_ && !recv_.describe(recv, recv_form(c), shape.ranks, copies_output)) return false;
  // In a gather or scatter, some ranks' buffers may coincide and others' not, so all are served.
  return !(aliased && (is_reduction(c) || is_alltoall(c)) && send_.total_bytes() != 0 && host_refuses(a));
}

const char* Call::describe_operation(const Arguments& a, colltool_operands& operands) {
  const TypeInfo& type = (sends_ ? send_ : recv_).type();
  call_.element_bytes = std::max<uint64_t>(type.size, 1);
  if (a.op == MPI_OP_NULL || a.op == MPI_REPLACE || a.op == MPI_NO_OP) return invalid_arguments;
  if (predefined.operation(a.op) >= 0) {
    operands.reducer = predefined.kernel(a.op, type);
    return operands.reducer != nullptr ? nullptr : "there is no kernel for this operation on this datatype";
  }
  if (host.Op_commutative(a.op, &call_.commutative) != MPI_SUCCESS) return invalid_arguments;
  has_user_operation_ = true;
  reducer_.bind(a.op, type);
  operands.reducer = &reducer_;
  return nullptr;
}

const char* Call::describe(const Arguments& a, const colltool_shape& shape, colltool_operands& operands) {
  const Collective c = a.collective;
  clear();
  rank_ = shape.rank;
  call_ = {sizeof call_, c, a.root, 0, 1, 1};
  operands = {};
  if (has_root(c) && (a.root < 0 || a.root >= shape.ranks)) return invalid_arguments;
  const Roles roles = roles_of(c, a, a.root == shape.rank);
  if (!describe_sides(a, shape, roles)) return invalid_arguments;

  call_.in_place = roles.in_place && !is_alltoall(c) && !is_reduce_scatter(c);
  call_.send_blocks = sends_ ? send_.blocks() : nullptr;
  call_.recv_blocks = receives_ ? recv_.blocks() : nullptr;
  const uint64_t sent = sends_ ? send_.block_bytes(rank_) : 0;
  const uint64_t received = receives_ ? recv_.block_bytes(rank_) : 0;
  call_.bytes = c == COLLTOOL_ALLTOALLV || c == COLLTOOL_ALLTOALLW ? 0 : sends_ ? sent : received;
  if (sends_ && receives_ && (sent > received || (sent < received && has_message_size(c)))) {
    if (!has_root(c) && !is_irregular(c)) return "the send and receive sizes differ";
    throw MpiError(
        MPI_ERR_TRUNCATE,
        fmt::format("{} sends {} bytes to its own rank but receives {}; the counts and types must match",
                    name_of(c), sent, received));
  }
  const char* refusal = is_reduction(c) ? describe_operation(a, operands) : nullptr;
  operands.call = call_;
  return refusal;
}

void Call::pack(colltool_operands& operands) {
  if (sends_) {
    operands.send = send_.make_room();
    send_.pack_all();
  }
  if (!receives_) return;
  operands.recv = recv_.make_room();
  if (call_.collective == COLLTOOL_BCAST ? rank_ == call_.root
                                         : call_.in_place != 0 && is_reduction(call_.collective)) {
    recv_.pack_all();
  } else if (call_.in_place != 0) {
    recv_.pack_block(rank_);
  }
}

void Call::unpack() const {
  const bool is_unchanged = call_.collective == COLLTOOL_BCAST
                                ? rank_ == call_.root
                                : call_.collective == COLLTOOL_EXSCAN && rank_ == 0;
  if (receives_ && !is_unchanged) recv_.unpack_all();
}

void Call::hold_types() {
  if (sends_) send_.hold_types();
  if (receives_) recv_.hold_types();
  if (has_user_operation_) reducer_.hold_type();
}

void Call::clear() {
  if (!sends_ && !receives_) return;
  send_.clear();
  recv_.clear();
  reducer_.release_type();
  sends_ = receives_ = has_user_operation_ = false;
}

}  // namespace colltool::mpi
