// The ranks of a real or imagined job, and splits of it without MPI.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "topology/grouping.hpp"

namespace colltool::preview {

using topology::Cpus;
using topology::Machine;

constexpr int max_preview_ranks = 1 << 22;

struct Job {
  struct Rank {
    int node = 0;
    int binding = 0;
  };
  std::vector<std::string> nodes;
  std::vector<Cpus> bindings;
  std::vector<Rank> ranks;
};

// What a launcher would be told; see colltool-topo-split(1).
struct JobShape {
  std::vector<std::string> nodes;
  int ranks = 0;  // 0: as many as `cpus` lists, or as fill the nodes
  std::optional<std::string> cpus;
  std::string bind_to = "core";
  std::string map_by;
};

// Every node is a copy of `machine`. Throws Error.
Job lay_out(const Machine& machine, const JobShape& shape);

// With no hint, the groups are the nodes. `places` has an entry for each node if the hint uses the network.
topology::Split split_job(const Job& job, const std::optional<topology::Hint>& hint, const Machine& machine,
                          const std::vector<topology::NetworkPlace>& places);

}  // namespace colltool::preview
