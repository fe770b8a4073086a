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
  shape = layout_->shape(rank, 0);
  facts = {level,
           ranks,
           layout_->nodes(),
           layout_->most_ranks_on_a_node(),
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
  std::vector<std::vector<int32_t>> keys(inner_levels + 1);
  std::map<uint64_t, int32_t> numbers;
  for (int member : members) {
    for (size_t level = 0; level < inner_levels; ++level)
      keys[level].push_back(
          numbers.try_emplace(placement.level_keys[level][member], numbers.size()).first->second);
    keys.back().push_back(placement.node_of[member]);
  }
  layout_.emplace(keys);
}

}  // namespace colltool::team
