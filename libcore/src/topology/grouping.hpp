// From all ranks' placements to groups: the one computation behind real splits and previews.
#pragma once

#include <string>
#include <vector>

#include "topology/strategies.hpp"

namespace colltool::topology {

struct PlacedRank {
  int scope = 0;  // Only ranks of one scope share a group: the node, or 0 where groups may span nodes.
  const Placement* placement = nullptr;
};

struct Group {
  std::string name;
  std::vector<int> ranks;
};

struct NullRanks {
  Refusal refusal;
  std::vector<int> ranks;
};

// Each list is in the order of its entries' lowest ranks.
struct Split {
  std::vector<Group> groups;
  std::vector<NullRanks> null;

  // For each rank, the index of its group, or -1.
  std::vector<int> group_of_ranks() const;
};

Split group_ranks(const std::vector<PlacedRank>& ranks);

}  // namespace colltool::topology
