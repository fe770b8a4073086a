#include "topology/node_levels.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace colltool::topology {
namespace {

// Cuts the groups by key, and numbers the parts in the order of their lowest ranks. Gives their number.
int cut_groups(std::vector<int32_t>& groups, const std::vector<int32_t>& keys, std::span<const int> members) {
  std::map<std::pair<int32_t, int32_t>, int32_t> parts;
  for (size_t at = 0; at < members.size(); ++at)
    groups[at] = parts.try_emplace({groups[at], keys[members[at]]}, parts.size()).first->second;
  return static_cast<int>(parts.size());
}

}  // namespace

LevelKeys hardware_keys(const Machine& machine, std::span<const Cpus> bindings) {
  const auto instances = [&](const char* level) {
    return machine.instances(level).value_or(std::vector<Cpus>());
  };
  const std::vector<Cpus> third_caches = instances("l3cache");
  LevelKeys keys;
  for (const std::vector<Cpus>& level : {third_caches.empty() ? instances("l2cache") : third_caches,
                                         instances("numa"), instances("package")}) {
    std::vector<int32_t>& own = keys.emplace_back();
    for (const Cpus& binding : bindings) {
      const auto holds_it = [&](const Cpus& cpus) { return !binding.empty() && contains(cpus, binding); };
      own.push_back(static_cast<int32_t>(std::ranges::find_if(level, holds_it) - level.begin()));
    }
  }
  return keys;
}

TeamLevels::TeamLevels(const LevelKeys& keys, std::span<const int> members) {
  if (keys.empty()) return;
  std::vector<std::pair<int, const std::vector<int32_t>*>> by_count;  // A cache may span several NUMA nodes.
  for (const std::vector<int32_t>& level : keys) {
    std::vector<int32_t> alone(members.size());
    by_count.emplace_back(cut_groups(alone, level, members), &level);
  }
  packages = by_count.back().first;
  caches = std::max(by_count.front().first, packages);
  std::ranges::reverse(by_count);
  std::ranges::stable_sort(by_count, {}, [](const auto& level) { return level.first; });

  std::vector<int32_t> numbers(members.size());
  for (int outer_count = 1; const auto& level : by_count) {
    const int count = cut_groups(numbers, *level.second, members);
    if (count != std::exchange(outer_count, count) && count < std::ssize(members))
      groups.insert(groups.begin(), numbers);
  }
  for (const std::vector<int32_t>& level : groups) group_of.push_back(level.data());
}

}  // namespace colltool::topology
