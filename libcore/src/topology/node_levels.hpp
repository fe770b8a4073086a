// Which of a node's ranks share a cache, memory or a package.
#pragma once

#include <cstdint>
#include <span>

#include "topology/machine.hpp"

namespace colltool::topology {

// keys[level][rank]. The first level stands for caches and the last for packages; there may be none.
using LevelKeys = std::vector<std::vector<int32_t>>;

// Up to this many ranks gain too little from levels to load the topology for them.
inline constexpr int most_ranks_without_levels = 8;
inline constexpr int hardware_level_count = 3;

// By last-level cache, NUMA node and package. Ranks that are bound to more than one of a level share a key.
LevelKeys hardware_keys(const Machine& machine, std::span<const Cpus> bindings);

// The levels of some of the ranks, as colltool_team has them.
struct TeamLevels {
  TeamLevels() = default;
  TeamLevels(const LevelKeys& keys, std::span<const int> members);
  TeamLevels(TeamLevels&&) = default;
  TeamLevels& operator=(TeamLevels&&) = default;

  int caches = 1, packages = 1;
  std::vector<std::vector<int32_t>> groups;
  std::vector<const int32_t*> group_of;  // points into `groups`
};

}  // namespace colltool::topology
