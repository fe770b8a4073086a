#pragma once

#include "bench/results.hpp"
#include "bench/stage.hpp"

namespace colltool::bench {

// Collective. The processor, system and date are this rank's own.
Machine describe_machine(Stage& stage);

// Whether the launcher's variables show ranks on more than one node. It works before MPI has started.
bool launched_across_nodes();

// Collective. Throws SharedError unless each rank can have two buffers of this size.
void check_memory(Stage& stage, const Case& test);

}  // namespace colltool::bench
