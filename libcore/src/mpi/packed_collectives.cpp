#include "mpi/packed_collectives.hpp"

#include "mpi/errors.hpp"
#include "mpi/neighborhood.hpp"

namespace colltool::mpi {

int PackedCollectives::start(const colltool_operands& operands, engine::Ticket* ticket) {
  MPI_Request request = MPI_REQUEST_NULL;
  const int code = code_or_exception([&] {
    return call_native(arguments_for(operands), ticket != nullptr ? Form::nonblocking : Form::blocking,
                       arrays_, &request);
  });
  if (ticket != nullptr) *ticket = ticket_of(request);
  return engine_error_of(code);
}

Arguments PackedCollectives::arguments_among_neighbors(const colltool_operands& operands) {
  const Neighborhood neighborhood = Neighborhood::of(comm_).value();
  const auto list_blocks = [&](const colltool_block* blocks, const Neighborhood::Edges& edges, int index) {
    counts_[index].assign(edges.degree + 1, 0);
    offsets_[index].assign(edges.degree + 1, 0);
    for (size_t at = 0; at < edges.blocks.size(); ++at) {
      counts_[index][edges.blocks[at]] = static_cast<MPI_Count>(blocks[at].bytes);
      offsets_[index][edges.blocks[at]] = blocks[at].offset;
    }
    return std::pair<Numbers, Numbers>(counts_[index].data(), offsets_[index].data());
  };
  Arguments a{.collective = COLLTOOL_NEIGHBOR_ALLTOALLV,
              .send = operands.send,
              .send_type = MPI_BYTE,
              .recv = operands.recv,
              .recv_type = MPI_BYTE,
              .comm = comm_};
  std::tie(a.send_counts, a.send_displs) = list_blocks(operands.call.send_blocks, neighborhood.out, 0);
  std::tie(a.recv_counts, a.recv_displs) = list_blocks(operands.call.recv_blocks, neighborhood.in, 1);
  return a;
}

Arguments PackedCollectives::arguments_for(const colltool_operands& operands) {
  const colltool_call& call = operands.call;
  Arguments a{call.collective == COLLTOOL_ALLTOALLW ? COLLTOOL_ALLTOALLV : call.collective};
  MPI_Datatype type = MPI_BYTE;
  if (is_among_neighbors(call.collective)) return arguments_among_neighbors(operands);
  if (is_reduction(call.collective)) {
    reduction_.emplace(operands.reducer, call.element_bytes, call.commutative != 0);
    a.op = reduction_->op;
    type = reduction_->type;
  }
  const auto list_blocks = [&](const colltool_block* blocks, int index) {
    counts_[index].clear();
    offsets_[index].clear();
    for (int rank = 0; blocks != nullptr && rank < ranks_; ++rank) {
      counts_[index].push_back(static_cast<MPI_Count>(blocks[rank].bytes / call.element_bytes));
      offsets_[index].push_back(blocks[rank].offset);
    }
    return std::pair<Numbers, Numbers>(counts_[index].data(), offsets_[index].data());
  };
  std::tie(a.send_counts, a.send_displs) = list_blocks(call.send_blocks, 0);
  std::tie(a.recv_counts, a.recv_displs) =
      list_blocks(call.collective == COLLTOOL_REDUCE_SCATTER ? call.send_blocks : call.recv_blocks, 1);
  const bool scatters = is_scatter(call.collective);
  a.send = call.in_place != 0 && !scatters ? MPI_IN_PLACE : operands.send;
  a.recv = call.in_place != 0 && scatters ? MPI_IN_PLACE : operands.recv;
  a.send_count = a.recv_count = static_cast<MPI_Count>(call.bytes / call.element_bytes);
  a.send_type = a.recv_type = type;
  a.root = call.root;
  a.comm = comm_;
  return a;
}

}  // namespace colltool::mpi
