#include "team/membership.hpp"

#include <algorithm>
#include <map>

namespace colltool::team {

Membership::Membership(Context& context, std::vector<int> context_ranks, rules::Level level)
    : members(std::move(context_ranks)) {
  const Placement& placement = context.placement();
  group_by_levels(placement);
  const auto ranks = static_cast<int>(members.size());
  const auto rank =
      static_cast<int>(std::find(members.begin(), members.end(), placement.rank) - members.begin());
  shape = {sizeof shape, ranks, rank, static_cast<int32_t>(group_rows_.size()), group_rows_.data()};

  std::vector<int> ranks_on_node(*std::max_element(groups_.back().begin(), groups_.back().end()) + 1);
  for (int32_t node : groups_.back()) ++ranks_on_node[node];
  facts = {level,
           ranks,
           static_cast<int>(ranks_on_node.size()),
           *std::max_element(ranks_on_node.begin(), ranks_on_node.end()),
           placement.shared_memory,
           placement.single_copy,
           placement.oversubscribed};

  neighbours = {
      &context.node_sleepers(), &context.own_presence(), {}, placement.oversubscribed_here, facts.nodes > 1};
  for (int member : members) {
    const int arena_rank = placement.arena_rank_of[member];
    if (arena_rank < 0) continue;
    arena_ranks.push_back(arena_rank);
    if (member != placement.rank) neighbours.others.push_back(&context.arena()->presence(arena_rank));
  }
}

// From the node inwards, each level dividing the one around it, so that they nest whatever the keys are.
void Membership::group_by_levels(const Placement& placement) {
  const size_t inner_levels = placement.level_keys.size();
  groups_.resize(inner_levels + 1);
  for (size_t level = inner_levels + 1; level-- > 0;) {
    std::map<std::pair<int32_t, uint64_t>, int32_t> numbers;
    for (size_t rank = 0; rank < members.size(); ++rank) {
      const auto key = level == inner_levels
                           ? std::pair<int32_t, uint64_t>(placement.node_of[members[rank]], 0)
                           : std::pair(groups_[level + 1][rank], placement.level_keys[level][members[rank]]);
      groups_[level].push_back(numbers.try_emplace(key, static_cast<int32_t>(numbers.size())).first->second);
    }
  }
  for (const auto& row : groups_) group_rows_.push_back(row.data());
}

}  // namespace colltool::team
