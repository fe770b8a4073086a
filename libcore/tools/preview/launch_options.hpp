// A proposal as what to write between a launcher and the program.
#pragma once

#include "preview/proposal.hpp"

namespace colltool::preview {

struct LaunchOptions {
  const char* key;  // in JSON
  const char* title;
  const char* launcher;
  std::vector<std::string> words;
};

// For srun, MPICH's mpiexec and Open MPI's. Each starts the proposal's ranks on every node that it is given.
std::vector<LaunchOptions> launch_options(const topology::Machine& machine, const Proposal& proposal);

}  // namespace colltool::preview
