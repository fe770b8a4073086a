#pragma once

#include "engine/transport.hpp"
#include "mpi/host.hpp"

namespace colltool::mpi {

// The engine's messages, on a private communicator where no wildcard receive of the program can take them.
class Transport final : public engine::Transport {
 public:
  // Takes over `comm`.
  explicit Transport(MPI_Comm comm);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport() override;

  MPI_Comm comm() const { return comm_; }

  int tag_count() const override { return tag_count_; }
  int send(const void* from, uint64_t bytes, int peer, int tag, engine::Ticket& ticket) override;
  int recv(void* to, uint64_t bytes, int peer, int tag, engine::Ticket& ticket) override;
  int test(engine::Ticket& ticket, bool& done) override;
  int test_some(std::span<engine::Ticket> tickets, Ended* ended) override;
  std::optional<engine::Envelope> probe(int tag) override;
  void abandon(engine::Ticket& ticket) override;
  void progress() override;
  std::unique_ptr<engine::HostGroup> make_group(std::span<const int> members, int tag) override;
  void abort_job() override;

 private:
  MPI_Comm comm_;
  int tag_count_;  // The tag with this number is never sent.
};

}  // namespace colltool::mpi
