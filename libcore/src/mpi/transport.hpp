#pragma once

#include "engine/transport.hpp"
#include "mpi/host.hpp"

namespace colltool::mpi {

// The engine's messages, on a private communicator where no wildcard receive of the program can take them.
class Transport : public engine::Transport {
 public:
  // Tags that follow those of the teams.
  static constexpr int group_tag_count = 8191;
  static constexpr int reserved_tag_count = 3 + group_tag_count;
  int idle_tag() const { return first_reserved_tag_; }  // never sent
  int report_tag() const { return first_reserved_tag_ + 1; }
  int check_tag() const { return first_reserved_tag_ + 2; }
  int group_tag(uint64_t id) const {
    return first_reserved_tag_ + 3 + static_cast<int>(id % group_tag_count);
  }

  // Takes over `comm`.
  Transport(MPI_Comm comm, int first_reserved_tag) : comm_(comm), first_reserved_tag_(first_reserved_tag) {}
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
  int first_reserved_tag_;
};

}  // namespace colltool::mpi
