// The CPUs that this process may run on. They are read once, and no topology is loaded for it.
#pragma once

#include <functional>

#include "topology/cpus.hpp"

namespace colltool::topology {

// Runs the host's MPI_Init, records the binding unless that has been done, and returns the call's code.
// Threads that MPI starts do not count, but a binding that it gives to the calling thread does.
int record_binding_across(const std::function<int()>& init);

// Records the binding as it is now, unless that has been done.
void record_binding();

// What was recorded, which is done now if need be.
const Cpus& recorded_binding();

}  // namespace colltool::topology
