#pragma once

#include <vector>

#include "mpi/communicator.hpp"

namespace colltool::mpi {

// The host MPI's result of a blocking call, on copies of its buffers.
class SecondOpinion {
 public:
  // Collective; before colltool's own run.
  SecondOpinion(Communicator& communicator, const colltool_operands& operands);

  // Throws MpiError if colltool's result differs by more than rounding.
  void compare(const registry::Algorithm& algorithm) const;

 private:
  // A buffer's blocks, side by side.
  struct Copy {
    std::vector<std::byte> bytes;
    std::vector<colltool_block> blocks;
  };

  Copy copy_of(bool is_send) const;
  void run_on(Copy& send, Copy& recv) const;

  Communicator& communicator_;
  const colltool_operands& operands_;
  int operation_ = -1;  // with element_, if the reduction is predefined
  int element_ = -1;
  Copy expected_;
  Copy magnitudes_;  // for a sum: that of the operands' absolute values, which bounds its rounding
};

}  // namespace colltool::mpi
