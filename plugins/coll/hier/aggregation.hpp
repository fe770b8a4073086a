// An alltoall of equal blocks that bundles those between two nodes into fewer messages.
//
// In lanes, the ranks with one index on their nodes exchange k blocks for each pair of nodes, and an alltoall
// within the node then delivers them: k (N - 1) messages from each node, if the lanes send directly.
// By leaders, the nodes are dealt out among a node's leaders. Each collects the blocks for its share,
// exchanges k k of them with each of those nodes, and deals out what it got: N - 1 messages from each node.
// Preconditions: several nodes, and several ranks on one of them. Lanes need equal nodes.
// Cost: the network carries as many bytes as without bundles. Lanes copy each block twice; a
// leader does so with its share of the node's k p blocks.
#pragma once

#include <algorithm>

#include "hierarchy.hpp"

namespace colltool::hier {

// Along the longer side first, since the core joins short copies at even distances into one step.
template <typename Visit>
void for_cells(int rows, int columns, Visit visit) {
  for (int outer = 0; outer < std::min(rows, columns); ++outer) {
    for (int inner = 0; inner < std::max(rows, columns); ++inner)
      rows <= columns ? visit(outer, inner) : visit(inner, outer);
  }
}

class Aggregation {
 public:
  // Each goes the other way where it must. 0 leaders are all ranks.
  static Aggregation in_lanes(Builder& b, uint64_t block_bytes);
  static Aggregation by_leaders(Builder& b, uint64_t block_bytes, int64_t leaders);

  // False if there is nothing to bundle, or if it would take too much memory.
  bool is_possible() const { return way_ != Way::none; }

  // `from` has a block for each rank, sorted by node. `spare` has as much room, and may be the same.
  void exchange(Place from, Place spare);
  // Afterwards: where the block from the rank at this position lies.
  Place arrival(int position) const;

 private:
  enum class Way { none, lanes, leaders };

  Aggregation(Builder& b, uint64_t block_bytes, Way way, int leaders)
      : b_(b), block_(block_bytes), way_(way), leaders_(leaders) {}

  void transpose(Place to, Place from, int rows, int columns) const;
  void exchange_in_lanes(Place from, Place spare);
  void exchange_by_leaders(Place from, Place to) const;

  Builder& b_;
  uint64_t block_;
  Way way_;
  int leaders_;
  Place arrivals_{};
};

}  // namespace colltool::hier
