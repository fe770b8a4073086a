#include "mpi/packed_collectives.hpp"

#include "mpi/errors.hpp"

namespace colltool::mpi {

int PackedCollectives::start(const colltool_operands& operands, engine::Ticket* ticket) {
  try {
    MPI_Request request = MPI_REQUEST_NULL;
    const int code = call_native(arguments_for(operands),
                                 ticket != nullptr ? Form::nonblocking : Form::blocking, arrays_, &request);
    if (ticket != nullptr) *ticket = ticket_of(request);
    return code;
  } catch (...) {
    return code_of_exception();
  }
}

Arguments PackedCollectives::arguments_for(const colltool_operands& operands) {
  const colltool_call& call = operands.call;
  Arguments a{call.collective == COLLTOOL_ALLTOALLW ? COLLTOOL_ALLTOALLV : call.collective};
  MPI_Datatype type = MPI_BYTE;
  if (is_reduction(call.collective)) {
    reduction_.emplace(operands.reducer, call.element_bytes, call.commutative != 0);
    a.op = reduction_->op;
    type = reduction_->type;
  }
  const auto side = [&](const void* buffer, const colltool_block* blocks, int index) {
    counts_[index].clear();
    offsets_[index].clear();
    for (int rank = 0; blocks != nullptr && rank < ranks_; ++rank) {
      counts_[index].push_back(static_cast<MPI_Count>(blocks[rank].bytes / call.element_bytes));
      offsets_[index].push_back(blocks[rank].offset);
    }
    return Side{const_cast<void*>(buffer), static_cast<MPI_Count>(call.bytes / call.element_bytes), type,
                counts_[index].data(), offsets_[index].data()};
  };
  a.send = side(operands.send, call.send_blocks, 0);
  a.recv = side(operands.recv,
                call.collective == COLLTOOL_REDUCE_SCATTER ? call.send_blocks : call.recv_blocks, 1);
  if (call.in_place != 0) (is_scatter(call.collective) ? a.recv : a.send).buffer = MPI_IN_PLACE;
  a.root = call.root;
  a.comm = comm_;
  return a;
}

}  // namespace colltool::mpi
