// The machine that is simulated, and a job's place on it.
#pragma once

#include <array>
#include <string_view>

#include "plan/layout.hpp"
#include "predict/network.hpp"
#include "selection/selection.hpp"

namespace colltool::predict {

// In seconds, and bytes a second. Those of a node agree with the costs to which shm's estimates are fitted.
struct Costs {
  double overhead = 0.2e-6;         // of the processor at each end of a message between nodes
  uint64_t eager_bytes = 16 << 10;  // a longer message waits for its receive, and its sender for the message

  static constexpr double overhead_on_node = 0.1e-6, latency_on_node = 0.1e-6;
  static constexpr double bandwidth_on_node = 10e9;  // at which a receiver copies
  static constexpr double copy_bandwidth = 20e9, reduce_bandwidth = 20e9;
  static constexpr double local_step = 15e-9, copied_piece = 2e-9;
};

// Ranks lie in blocks: on the nodes, and within a node on its caches, packages and cards.
struct Seating {
  int nodes = 1, ranks_per_node = 1;
  int missing = 0;  // from the last node
  int cards = 1;
  int ranks_per_cache = 8, ranks_per_package = 64;

  int ranks() const { return nodes * ranks_per_node - missing; }
  int node_of(int rank) const { return rank / ranks_per_node; }
  int card_of(int rank) const { return static_cast<int>(int64_t{rank} * cards / ranks_per_node); }
  selection::TeamFacts facts(const plan::Sequence& members, rules::Level level) const;
};

enum class Topology { star, fat_tree, dragonfly, torus };
inline constexpr std::array<std::string_view, 4> topology_names = {"star", "fat-tree", "dragonfly", "torus"};

struct Wiring {
  Topology topology = Topology::star;
  double latency = 1e-6;      // one way, between two nodes of one switch
  double bandwidth = 12.5e9;  // of one card, each way
  double taper = 2;           // of a leaf switch, or of a dragonfly's group
  int nodes_per_switch = 16, switches_per_group = 4;
  std::vector<unsigned long> torus_sides;  // none: three, as equal as can be
  bool is_ragged = false;                  // other jobs have some of the nodes between ours
  // One of these takes the place of the topology.
  std::string platform_file, slurm_file;
  std::vector<std::string> hosts;  // of the job, in that file; none: the first
};

struct Cluster {
  // Throws Error.
  Cluster(const Seating& seating, const Wiring& wiring, const Costs& costs);

  plan::Layout layout() const;
  Cluster with_one_rank_a_node() const;

  Seating seating;
  Costs costs;
  Fabric fabric;
  std::vector<int32_t> switch_of_node;  // empty where there are no leaf switches to tell apart
};

}  // namespace colltool::predict
