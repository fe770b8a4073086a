#pragma once

#include <cstdlib>

#include "mpi/packing.hpp"
#include "mpi/runtime.hpp"

// Starts MPI without a launcher, and as much of colltool as datatypes need.
struct OneProcess {
  OneProcess() {
    using namespace colltool::mpi;
    int is_initialized = 0;
    MPI_Initialized(&is_initialized);
    if (is_initialized != 0) return;
    MPI_Init(nullptr, nullptr);
    bind_host();
    MPI_Comm_dup(MPI_COMM_SELF, &runtime.quiet_self);
    MPI_Comm_set_errhandler(runtime.quiet_self, MPI_ERRORS_RETURN);
    predefined.learn();
    std::atexit([] {
      MPI_Comm_free(&runtime.quiet_self);
      MPI_Finalize();
    });
  }
};
