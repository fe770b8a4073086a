#pragma once

#include <cstring>
#include <optional>

#include "engine/transport.hpp"
#include "mpi/native.hpp"
#include "mpi/operations.hpp"

namespace colltool::mpi {

inline engine::Ticket ticket_of(MPI_Request request) {
  engine::Ticket ticket = 0;
  std::memcpy(&ticket, &request, sizeof request);
  return ticket;
}

inline MPI_Request request_of(engine::Ticket ticket) {
  MPI_Request request{};
  std::memcpy(&request, &ticket, sizeof request);
  return request;
}

// The host MPI's collectives on a communicator, for calls in packed bytes.
class PackedCollectives : public engine::HostGroup {
 public:
  explicit PackedCollectives(MPI_Comm comm) : comm_(comm) { host.Comm_size(comm, &ranks_); }

  int start(const colltool_operands& operands, engine::Ticket* ticket) override;

 private:
  Arguments arguments_among_neighbors(const colltool_operands& operands);
  Arguments arguments_for(const colltool_operands& operands);

  MPI_Comm comm_;
  int ranks_ = 0;
  std::optional<NativeReduction> reduction_;
  std::array<std::vector<MPI_Count>, 2> counts_;
  std::array<std::vector<MPI_Aint>, 2> offsets_;
  ConvertedArrays arrays_;
};

}  // namespace colltool::mpi
