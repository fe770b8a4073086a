// A whole run of `tune --host-rules`.
#pragma once

#include "tune/session.hpp"

namespace colltool::tune {

// Before MPI starts: lets the host's algorithms be forced, and takes away any file that it was given.
void prepare_host();

// Collective. Only rank 0 touches files, and only its outcome is complete. Throws SharedError.
Outcome run_for_host(const Order& order, bench::Stage& world, const bench::Progress& progress);

}  // namespace colltool::tune
