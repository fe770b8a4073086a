#pragma once

#include "mpi/host.hpp"
#include "team/exchange.hpp"

namespace colltool::mpi {

// Set-up through the host MPI's collectives on a communicator.
class Exchange : public team::Exchange {
 public:
  explicit Exchange(MPI_Comm its_comm) : comm(its_comm) {}

  int rank() const override;
  int ranks() const override;
  void broadcast(std::span<std::byte> bytes) override;
  void all_gather(std::span<const std::byte> own, std::byte* all) override;
  void take_least(std::span<int64_t> values) override;
  std::unique_ptr<team::Exchange> within_node() override;
  std::unique_ptr<engine::HostGroup> host_group() override;

  MPI_Comm comm;
};

}  // namespace colltool::mpi
