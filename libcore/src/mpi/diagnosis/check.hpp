#pragma once

#include "mpi/communicator.hpp"

namespace colltool::mpi {

// Before a blocking collective: rank 0 hears from all ranks and compares their arguments. If they disagree
// it says how, and all throw MpiError. Past the time-out, the missing ranks are named and the job ends.
void check_across_ranks(Communicator& communicator, const Arguments& arguments);

}  // namespace colltool::mpi
