#include "team/membership.hpp"

#include <algorithm>

namespace colltool::team {

Membership::Membership(Context& context, const plan::Sequence& context_ranks, rules::Level level)
    : members(context_ranks), node_peers(context.own_node_peers()), context_(context) {
  const Node& node = context.node();
  for (int32_t index = 0; index < members.size(); ++index) {
    const int member = members[index];
    const auto found = std::ranges::lower_bound(node.members, member);
    if (found == node.members.end() || *found != member) continue;
    node_ranks.push_back(static_cast<int>(found - node.members.begin()));
    if (member == context.rank()) {
      rank = index;
    } else if (node.arena) {
      node_peers.others.push_back(&node.arena->presence(node_ranks.back()));
    }
  }
  COLLTOOL_INVARIANT(rank >= 0);

  const Conditions& conditions = context.conditions();
  const bool is_on_one_node = std::ssize(node_ranks) == members.size();
  if (is_on_one_node) levels = topology::TeamLevels(node.level_keys, node_ranks);
  facts = {level,
           members.size(),
           is_on_one_node ? 1 : layout().nodes(),
           is_on_one_node ? members.size() : layout().most_ranks_on_a_node(),
           conditions.shared_memory,
           conditions.single_copy,
           conditions.oversubscribed,
           conditions.gpu_buffers && level == rules::Level::global_communicator,
           levels.caches,
           levels.packages};
}

const plan::Layout& Membership::layout() const {
  std::call_once(has_layout_, [&] {
    const bool is_whole_context = members == plan::Sequence::counting(context_.ranks());
    layout_ = is_whole_context ? context_.layout() : context_.layout().restricted_to(members);
  });
  return *layout_;
}

}  // namespace colltool::team
