// The first step of every call that takes the full way.
#pragma once

#include "mpi/communicator.hpp"
#include "mpi/report.hpp"

namespace colltool::mpi {

// Our state for the call's communicator, or null. Sets `outcome.native_reason` if the call is for the host
// MPI whatever its arguments are. Only for a nonblocking call is it sure not to wait.
Communicator* admit(const Arguments& arguments, Form form, Outcome& outcome);

}  // namespace colltool::mpi
