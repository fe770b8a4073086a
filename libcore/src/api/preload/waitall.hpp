#pragma once

#include "mpi/host.hpp"

namespace colltool::preload {

int intercept_waitall(int count, MPI_Request* requests, MPI_Status* statuses);

}  // namespace colltool::preload
