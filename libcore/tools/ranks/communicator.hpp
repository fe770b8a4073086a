#pragma once

#include "bench/stage.hpp"
#include "mpi/host.hpp"

struct colltool::bench::Stage::Communicator {
  MPI_Comm handle;
};
