#pragma once

#include "engine/transport.hpp"
#include "mpi/host.hpp"

namespace colltool::mpi {

// The engine's messages, on a private communicator where no wildcard receive of the program can take them.
class Transport : public engine::Transport {
 public:
  static constexpr int group_tag_count = 16381;

  // Takes over `comm`. The tag `idle_tag` is never sent; `group_tag_count` more after it are for making
  // groups.
  Transport(MPI_Comm comm, int idle_tag) : comm_(comm), idle_tag_(idle_tag) {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport() override;

  MPI_Comm comm() const { return comm_; }

  int send(const void* from, uint64_t bytes, int peer, int tag, engine::Ticket& ticket) override;
  int recv(void* to, uint64_t bytes, int peer, int tag, engine::Ticket& ticket) override;
  int test(engine::Ticket& ticket, bool& done) override;
  void abandon(engine::Ticket& ticket) override;
  void progress() override;
  std::unique_ptr<engine::NativeGroup> make_group(std::span<const int> members, uint64_t id) override;

 private:
  MPI_Comm comm_;
  int idle_tag_;
};

}  // namespace colltool::mpi
