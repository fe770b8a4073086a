#include "call.hpp"

#include <smpi/smpi.h>

#include <climits>

#include "base/error.hpp"

namespace colltool::baseline {

Call::Call(std::string collective, uint64_t bytes, int ranks) : collective_(std::move(collective)) {
  const uint64_t count = bytes / sizeof(double);
  if (bytes % sizeof(double) != 0) throw Error("the size is no multiple of 8 bytes");
  // The selectors compute sizes as int.
  if (bytes > static_cast<uint64_t>(INT_MAX / (has_blocks() ? ranks : 1)))
    throw Error("a buffer would have 2 GiB or more");
  counts_.assign(ranks, static_cast<int>(count));
  for (int rank = 0; has_blocks() && rank < ranks; ++rank) offsets_.push_back(rank * counts_[0]);
}

bool Call::has_blocks() const {
  for (const char* part : {"gather", "scatter", "alltoall"})
    if (collective_.find(part) != std::string::npos) return true;
  return false;
}

uint64_t Call::buffer_bytes() const {
  return (counts_[0] * (has_blocks() ? counts_.size() : 1) + 1) * sizeof(double);
}

uint64_t Call::least_traffic() const {
  if (collective_ == "barrier") return 0;
  const uint64_t ranks = counts_.size();
  const bool has_all_pairs =
      has_blocks() && (collective_.starts_with("all") || collective_.starts_with("reduce"));
  return (has_all_pairs ? ranks : 1) * (ranks - 1) * counts_[0] * sizeof(double);
}

void Call::make(const void* send, void* recv) const {
  const int status = dispatch(send, recv);
  if (status != MPI_SUCCESS) throw Error("the call returned MPI error " + std::to_string(status));
}

int Call::dispatch(const void* send, void* recv) const {
  const std::string& name = collective_;
  const int count = counts_[0];
  const int *counts = counts_.data(), *offsets = offsets_.data();
  MPI_Datatype type = MPI_DOUBLE;
  MPI_Comm world = MPI_COMM_WORLD;
  if (name == "barrier") return PMPI_Barrier(world);
  if (name == "bcast") return PMPI_Bcast(recv, count, type, 0, world);
  if (name == "reduce") return PMPI_Reduce(send, recv, count, type, MPI_SUM, 0, world);
  if (name == "allreduce") return PMPI_Allreduce(send, recv, count, type, MPI_SUM, world);
  if (name == "scan") return PMPI_Scan(send, recv, count, type, MPI_SUM, world);
  if (name == "exscan") return PMPI_Exscan(send, recv, count, type, MPI_SUM, world);
  if (name == "reduce_scatter") return PMPI_Reduce_scatter(send, recv, counts, type, MPI_SUM, world);
  if (name == "reduce_scatter_block")
    return PMPI_Reduce_scatter_block(send, recv, count, type, MPI_SUM, world);
  if (name == "gather") return PMPI_Gather(send, count, type, recv, count, type, 0, world);
  if (name == "gatherv") return PMPI_Gatherv(send, count, type, recv, counts, offsets, type, 0, world);
  if (name == "scatter") return PMPI_Scatter(send, count, type, recv, count, type, 0, world);
  if (name == "scatterv") return PMPI_Scatterv(send, counts, offsets, type, recv, count, type, 0, world);
  if (name == "allgather") return PMPI_Allgather(send, count, type, recv, count, type, world);
  if (name == "allgatherv") return PMPI_Allgatherv(send, count, type, recv, counts, offsets, type, world);
  if (name == "alltoall") return PMPI_Alltoall(send, count, type, recv, count, type, world);
  if (name == "alltoallv")
    return PMPI_Alltoallv(send, counts, offsets, type, recv, counts, offsets, type, world);
  throw Error("there is no collective '" + name + "'");
}

}  // namespace colltool::baseline
