// MPICH spins in its waits, which costs a time slice for each message when ranks share processors. There they
// become tests that yield.
#pragma once

#include <sched.h>

#include <climits>

#include "mpi/host.hpp"

namespace colltool::preload {

// MPICH 5.0 returns MPI_SUCCESS from a call that failed, if the program's error handler returns. The failure
// then shows only in an output that still has this value.
inline constexpr int untouched = INT_MIN;

// `attempt` sets its flag when the wait is over.
template <typename Attempt>
int yield_until(Attempt attempt) {
  while (true) {
    int is_over = untouched;
    const int code = attempt(&is_over);
    if (code != MPI_SUCCESS || is_over != 0) return code;
    sched_yield();
  }
}

inline int wait_yielding(MPI_Request* request, MPI_Status* status) {
  return yield_until([&](int* flag) { return mpi::host.Test(request, flag, status); });
}

}  // namespace colltool::preload
