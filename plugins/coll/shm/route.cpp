#include "route.hpp"

namespace shm {

int Route::heading_member(int stage, const Groups::Group& group) const {
  int index = 0;
  if (group.holds(wish.anchor)) {
    while (!wish.groups->member(stage, group, index).holds(wish.anchor)) ++index;
    if (stage >= wish.first_pinned) return index;
  }
  if (wish.turn == 0) return index;
  // Higher stages drift against the lowest, so that their work too comes to every rank.
  const uint64_t turn = wish.turn + (stage > 0 ? wish.turn / usual_radix : 0);
  return static_cast<int>((index + turn) % group.members);
}

// For a group of `stage`, which is -1 for a single rank.
Route::Branch Route::branch(int stage, Groups::Group group) const {
  Branch result{0, group.begin, group.end};
  for (; stage >= 0; --stage) group = wish.groups->member(stage, group, heading_member(stage, group));
  result.rank = wish.groups->rank_at(group.begin);
  return result;
}

int Route::top_head() const {
  const int last = wish.groups->stages() - 1;
  return branch(last, wish.groups->own(last)).rank;
}

void Route::find(const Wish& wanted, int rank) {
  if (wanted == wish) return;
  wish = wanted;
  const Groups& groups = *wish.groups;
  own = {rank, groups.place_of(rank), groups.place_of(rank) + 1};
  parent.rank = -1;
  children.clear();
  child_ranks.clear();
  peers.clear();
  const int headed_stages = groups.stages() - (wish.is_headless ? 1 : 0);
  for (int stage = 0; stage < groups.stages(); ++stage) {
    const Groups::Group& group = groups.own(stage);
    const auto member = [&](int index) { return branch(stage - 1, groups.member(stage, group, index)); };
    const int self = groups.own_member(stage);
    if (stage == headed_stages) {
      for (int index = 0; index < group.members; ++index) peers.push_back(member(index).rank);
    } else if (heading_member(stage, group) == self) {
      for (int index = self - 1; index >= 0; --index) children.push_back(member(index));
      for (int index = self + 1; index < group.members; ++index) children.push_back(member(index));
      own = {rank, group.begin, group.end};
    } else {
      parent = branch(stage, group);
      while (++stage < headed_stages && heading_member(stage, groups.own(stage)) == groups.own_member(stage))
        parent = {parent.rank, groups.own(stage).begin, groups.own(stage).end};
      break;
    }
  }
  for (const Branch& child : children) child_ranks.push_back(child.rank);
}

}  // namespace shm
