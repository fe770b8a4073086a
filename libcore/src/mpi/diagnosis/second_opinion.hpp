// What `colltool run --verify` does.
#pragma once

#include <list>
#include <vector>

#include "mpi/communicator.hpp"
#include "mpi/packed_collectives.hpp"

namespace colltool::mpi {

// The host MPI's result of a call, on copies of its buffers.
class SecondOpinion {
 public:
  // Collective, and never waits; before `algorithm` starts on the same operands.
  SecondOpinion(Communicator& communicator, const colltool_operands& operands,
                const registry::Algorithm& algorithm);

  bool is_ready();
  // Once ready: throws MpiError if colltool's result differs by more than rounding.
  void compare() const;

 private:
  // A buffer's blocks, side by side.
  struct Copy {
    std::vector<std::byte> bytes;
    std::vector<colltool_block> blocks;
  };
  struct HostRun {
    explicit HostRun(MPI_Comm comm) : collectives(comm) {}
    PackedCollectives collectives;
    Copy send, recv;
    engine::Ticket ticket = 0;
    bool is_done = false;
  };

  Copy copy_of(bool is_send) const;
  void start_on(Copy send, Copy recv);

  std::shared_ptr<Communicator> communicator_;
  const colltool_operands& operands_;
  const registry::Algorithm& algorithm_;
  int operation_ = -1;  // with element_, if the reduction is predefined
  int element_ = -1;
  // The call itself; for a sum also that of the operands' absolute values, which bounds its rounding.
  std::list<HostRun> runs_;
};

}  // namespace colltool::mpi
