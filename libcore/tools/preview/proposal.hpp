// A binding of one node's ranks to cores, GPUs and network cards: close to each other, and evenly shared.
#pragma once

#include "preview/job_devices.hpp"

namespace colltool::preview {

struct Wishes {
  int ranks = 0;    // on a node; 0: one for each GPU, or as many as fit
  int threads = 0;  // of each rank; 0: as many as fit
  std::vector<std::string> gpus{}, nics{};
};

struct Proposal {
  struct Rank {
    topology::Cpus cpus;
    std::optional<JobDevice> gpu, nic;

    Variables variables() const;
  };
  std::vector<Rank> ranks;  // in the order of their cores
  int threads = 1;
  bool shares_cores = false;  // Threads then get hardware threads.
  std::vector<std::string> notes;
};

// Throws Error.
Proposal propose(const topology::Machine& machine, const Wishes& wishes);

}  // namespace colltool::preview
