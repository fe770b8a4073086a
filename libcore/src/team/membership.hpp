#pragma once

#include "team/context.hpp"

namespace colltool::team {

// Who is in a team, and where. It never changes, so a communicator's duplicates share it.
class Membership {
 public:
  // `context_ranks` must hold this rank.
  Membership(Context& context, const plan::Sequence& context_ranks, rules::Level level);

  // Made when first needed, since a team on one node seldom has a planner.
  const plan::Layout& layout() const;

  plan::Sequence members;  // context ranks
  int rank = -1;
  std::vector<int> node_ranks;  // of the members on this node
  topology::TeamLevels levels;  // if it is on one node
  selection::TeamFacts facts;
  engine::NodePeers node_peers;

 private:
  const Context& context_;
  mutable std::once_flag has_layout_;
  mutable std::optional<plan::Layout> layout_;
};

}  // namespace colltool::team
