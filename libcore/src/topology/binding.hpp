// The CPUs that this process may run on. No topology is loaded for any of this.
#pragma once

#include <sys/types.h>

#include <functional>

#include "topology/cpus.hpp"

namespace colltool::topology {

// As they are now; 0 is the calling thread. None if there is no such thread.
Cpus cpus_of_thread(pid_t thread = 0);

// False, with errno set, if the system refuses.
bool bind_this_thread(const Cpus& cpus);

// Runs the host's MPI_Init, records the binding unless that has been done, and returns the call's code.
// Threads that MPI starts do not count, but a binding that it gives to the calling thread does.
int record_binding_across(const std::function<int()>& init);

// What was recorded, which is done now if need be.
const Cpus& recorded_binding();

}  // namespace colltool::topology
