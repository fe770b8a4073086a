#include "groups.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace shm {

Groups::Groups(const colltool_team& team, int radix, bool keeps_order)
    : rank_(team.rank), ranks_(team.ranks), places_(team.ranks) {
  std::iota(ranks_.begin(), ranks_.end(), 0);
  for (int level = 0; level < team.levels && !keeps_order; ++level)
    std::ranges::stable_sort(ranks_, {}, [&](int rank) { return team.group_of[level][rank]; });
  for (int place = 0; place < team.ranks; ++place) places_[ranks_[place]] = place;

  // How many of the latest stage's groups lie side by side in each group of the level.
  const auto run_lengths = [&](int level) {
    std::vector<int> lengths;
    const int count = stages_.empty() ? team.ranks : static_cast<int>(stages_.back().size());
    for (int at = 0, last_key = -1; at < count; ++at) {
      const int key = level < team.levels
                          ? team.group_of[level][ranks_[stages_.empty() ? at : stages_.back()[at].begin]]
                          : 0;
      if (std::exchange(last_key, key) != key) lengths.push_back(0);
      ++lengths.back();
    }
    return lengths;
  };
  for (int level = 0; level <= team.levels; ++level) {
    // A level between the innermost and the outermost is not worth a hop if the next has room for all.
    if (level > 0 && level + 1 < team.levels && std::ranges::max(run_lengths(level + 1)) <= radix) continue;
    for (std::vector<int> lengths; std::ranges::max(lengths = run_lengths(level)) > 1;)
      add_stage(lengths, radix);
  }
  if (stages_.empty()) add_stage({1}, radix);
}

// Cuts each run into as few groups as possible, of even sizes.
void Groups::add_stage(const std::vector<int>& run_lengths, int most_members) {
  std::vector<Group> groups;
  int next = 0;
  for (int left : run_lengths) {
    for (int parts = (left + most_members - 1) / most_members; parts > 0; --parts) {
      Group group{next, (left + parts - 1) / parts};
      group.begin = member(stages(), group, 0).begin;
      group.end = member(stages(), group, group.members - 1).end;
      if (group.holds(place_of(rank_))) own_groups_.push_back(static_cast<int>(groups.size()));
      groups.push_back(group);
      next += group.members;
      left -= group.members;
    }
  }
  stages_.push_back(std::move(groups));
}

GroupTrees::Trees::iterator GroupTrees::find(Trees::key_type key) {
  const int automatic = team_.oversubscribed != 0 ? oversubscribed_radix : usual_radix;
  return trees_
      .try_emplace(key, team_, key.first == 0 ? automatic : std::max(static_cast<int>(key.first), 2),
                   key.second)
      .first;
}

}  // namespace shm
