#pragma once

#include "team/exchange.hpp"
#include "team/process.hpp"
#include "topology/node_levels.hpp"

namespace colltool::team {

// What the ranks of one node can share. Its lists go by rank within the node.
struct Node {
  int rank = 0;
  std::vector<int> members;  // ranks of the context, ascending
  std::vector<int> processes;
  std::vector<int32_t> level_groups;  // this rank's, innermost first
  topology::LevelKeys level_keys;     // of all, for direct algorithms
  int32_t switch_key = 0;  // on its first rank, if there are other nodes; positive, or 0 if unknown
  std::shared_ptr<node::Arena> arena;
  std::string why_no_arena;        // on a rank that saw the cause
  std::string why_no_single_copy;  // on a rank that saw the cause
  bool single_copy = false;        // as far as this rank could tell
  bool oversubscribed = false;
  topology::Cpus cpus;  // on which any of them may run
};

// Collective among ranks with equal settings. Throws Error.
Node explore_node(const Process& process, Exchange& exchange, size_t longest_cpu_list);

}  // namespace colltool::team
