// Repeats one call of a direct algorithm on a model of a node, always stepping the rank that is earliest.
#pragma once

#include <optional>

#include "caches.hpp"
#include "registry/registry.hpp"
#include "topology/node_levels.hpp"

namespace traffic {

struct Node {
  std::vector<Seat> seats;
  colltool::topology::TeamLevels levels;  // as the algorithms learn them
  Costs costs;
  uint64_t most_calls;  // over which to take the means
};

// Means for one call.
struct Counts {
  double chain, busiest_rank_lines, between_caches_lines, between_packages_lines, seconds;
};

// The buffers of all ranks together.
uint64_t buffer_bytes(colltool::Collective collective, int ranks, uint64_t bytes);

// Nothing if a call would take longer than `most_seconds`. Throws Error.
std::optional<Counts> count_traffic(const Node& node, const colltool::registry::Algorithm& algorithm,
                                    uint64_t bytes, double most_seconds);

}  // namespace traffic
