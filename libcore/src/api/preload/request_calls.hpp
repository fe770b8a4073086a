// MPI's calls on requests, for arrays that may mix ours with the host's. What is not ours goes to
// `following`.
#pragma once

#include "mpi/host.hpp"

namespace colltool::preload {

int wait(const mpi::Host& following, MPI_Request* request, MPI_Status* status);
int waitall(const mpi::Host& following, int count, MPI_Request* requests, MPI_Status* statuses);
int test(const mpi::Host& following, MPI_Request* request, int* flag, MPI_Status* status);

// Whether waits that go on to `following` should yield. Those by a PMPI_ name are a tool's or the host's own.
bool yields(const mpi::Host& following);

}  // namespace colltool::preload
