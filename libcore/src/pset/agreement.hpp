// The library's own collectives. Unlike the host's blocking ones, they give up the core while they wait.
#pragma once

#include <span>

#include "mpi/host.hpp"

namespace colltool::pset {

void wait_patiently(MPI_Request& request);
// From rank 0.
void broadcast(std::span<int> values, MPI_Comm comm);
int highest_of_all(int value, MPI_Comm comm);

}  // namespace colltool::pset
