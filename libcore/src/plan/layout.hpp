#pragma once

#include <colltool/plugin/call.h>

#include "plan/sequence.hpp"

namespace colltool::plan {

// Where the ranks of a communicator or a subgroup are. Copies share everything; const members are
// thread-safe.
class Layout {
 public:
  // keys[level][rank], innermost first and the last by node, for at least one level and one rank. Ranks
  // share a group if their keys are equal at that level and at all around it. `switches` has a key for
  // each rank, or none if they are unknown; a node lies under the switch of its lowest rank.
  explicit Layout(const std::vector<std::vector<int32_t>>& keys, Sequence::Store store = {},
                  const std::vector<int32_t>& switches = {});

  // The layout of these ranks, in this order. Its cost does not depend on the others.
  Layout restricted_to(const Sequence& members) const;

  int ranks() const;
  int nodes() const;
  int most_ranks_on_a_node() const;
  int node_of(int rank) const;

  // For a planner with these COLLTOOL_NEEDS_* and other flags. Valid while a copy of the layout lives.
  colltool_shape shape(int rank, uint32_t needs) const;

 private:
  struct Groupings;
  std::shared_ptr<const Groupings> groupings_;
};

}  // namespace colltool::plan
