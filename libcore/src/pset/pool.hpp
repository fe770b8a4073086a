// What makes a grow on the pool quick. The host makes communicators with calls that spin, and these cost
// a time slice for each message while a process is still asleep or shares a processor. They throw Error.
#pragma once

#include <vector>

#include "mpi/host.hpp"

namespace colltool::pset {

// Local, at the start: does what the host would otherwise do within this process's first grow.
void prepare_for_growth();

// Collective over `job`, once its rank 0 has had the spares woken. Ends when they all run. `joiners` are
// their ranks at launch.
void await_joiners(MPI_Comm job, const std::vector<int>& joiners);
// The other side, in the `position`th joiner. `leader` is the rank at launch of the job's rank 0.
void report_for_work(int leader, int position);

}  // namespace colltool::pset
