#include "mpi/exchange.hpp"

#include "mpi/packed_collectives.hpp"

namespace colltool::mpi {
namespace {

struct NodeExchange : Exchange {
  using Exchange::Exchange;
  ~NodeExchange() override { host.Comm_free(&comm); }
};

}  // namespace

int Exchange::rank() const {
  int rank = 0;
  host.Comm_rank(comm, &rank);
  return rank;
}

int Exchange::ranks() const {
  int ranks = 0;
  host.Comm_size(comm, &ranks);
  return ranks;
}

void Exchange::broadcast(std::span<std::byte> bytes) {
  const ByteSpan span(bytes.size());
  check(host.Bcast(bytes.data(), span.count, span.type, 0, comm), "MPI_Bcast");
}

void Exchange::all_gather(std::span<const std::byte> own, std::byte* all) {
  const auto bytes = static_cast<int>(own.size());
  check(host.Allgather(own.data(), bytes, MPI_BYTE, all, bytes, MPI_BYTE, comm), "MPI_Allgather");
}

void Exchange::take_least(std::span<int64_t> values) {
  check(host.Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_MIN,
                       comm),
        "MPI_Allreduce");
}

std::unique_ptr<team::Exchange> Exchange::within_node() {
  MPI_Comm node = MPI_COMM_NULL;
  check(host.Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), "MPI_Comm_split_type");
  return std::make_unique<NodeExchange>(node);
}

std::unique_ptr<engine::HostGroup> Exchange::host_group() {
  return std::make_unique<PackedCollectives>(comm);
}

}  // namespace colltool::mpi
