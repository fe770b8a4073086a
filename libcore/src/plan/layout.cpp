#include "plan/layout.hpp"

#include <colltool/plugin/collective.h>

#include <algorithm>
#include <forward_list>
#include <unordered_map>

#include "plan/grouping.hpp"

namespace colltool::plan {
namespace {

// Splits the groups by key, and numbers the parts in the order of their lowest ranks.
void divide(std::vector<int32_t>& numbers, const std::vector<int32_t>& keys) {
  std::unordered_map<uint64_t, int32_t> parts;
  auto part = parts.end();
  for (size_t rank = 0; rank < numbers.size(); ++rank) {
    const uint64_t key = static_cast<uint64_t>(numbers[rank]) << 32 | static_cast<uint32_t>(keys[rank]);
    if (rank == 0 || part->first != key) part = parts.try_emplace(key, parts.size()).first;
    numbers[rank] = part->second;
  }
}

std::vector<int32_t> number_runs(const std::vector<int32_t>& keys) {
  std::vector<int32_t> numbers(keys.size());
  for (size_t rank = 1; rank < keys.size(); ++rank) {
    numbers[rank] = numbers[rank - 1] + (keys[rank] != keys[rank - 1] ? 1 : 0);
  }
  return numbers;
}

std::vector<int32_t> number_switches(const std::vector<int32_t>& nodes,
                                     const std::vector<int32_t>& switches) {
  std::unordered_map<int32_t, int32_t> switch_of;
  std::vector<int32_t> keys(nodes.size()), numbers(nodes.size());
  for (size_t rank = 0; rank < nodes.size(); ++rank)
    keys[rank] = switch_of.try_emplace(nodes[rank], switches[rank]).first->second;
  divide(numbers, keys);
  return numbers;
}

}  // namespace

struct Layout::Groupings {
  Groupings(const std::vector<std::vector<int32_t>>& keys, Sequence::Store its_store,
            const std::vector<int32_t>& switch_keys)
      : store(std::move(its_store)), levels(keys.size()) {
    const auto ranks = static_cast<int32_t>(keys.back().size());
    switches = whole = &all.emplace_front(Grouping::Trivial::whole, ranks, nullptr, store);
    if (std::ranges::adjacent_find(switch_keys, std::not_equal_to()) != switch_keys.end())
      switches = &all.emplace_front(number_switches(keys.back(), switch_keys), whole, store);
    const Grouping* outer = switches;
    std::vector<int32_t> numbers(ranks);
    for (size_t level = keys.size(); level-- > 0;) {
      divide(numbers, keys[level]);
      levels[level] = outer = &all.emplace_front(numbers, outer, store);
    }
    singles = &all.emplace_front(Grouping::Trivial::singles, ranks, outer, store);
    runs = &nodes();
    if (nodes().is_consecutive == 0) runs = &all.emplace_front(number_runs(keys.back()), &nodes(), store);
  }

  const Grouping& level(size_t index) const { return *static_cast<const Grouping*>(levels[index]); }
  const Grouping& nodes() const { return level(levels.size() - 1); }

  // colltool_shape::group_of, which has an entry for every rank and so is made only for those who read it.
  const int32_t* const* full_tables() const {
    const std::lock_guard lock(mutex);
    rows.reserve(levels.size());
    while (rows.size() < levels.size()) {
      rows.push_back(tables.emplace_back(lasting_copy(level(rows.size()).numbers().values(), store)).get());
    }
    return rows.data();
  }

  Sequence::Store store;
  std::forward_list<Grouping> all;
  std::vector<const colltool_grouping*> levels;
  const Grouping* singles;
  const Grouping* runs;
  const Grouping* whole;
  const Grouping* switches;

  mutable std::mutex mutex;
  mutable std::vector<std::shared_ptr<const int32_t[]>> tables;
  mutable std::vector<const int32_t*> rows;
};

Layout::Layout(const std::vector<std::vector<int32_t>>& keys, Sequence::Store store,
               const std::vector<int32_t>& switches)
    : groupings_(std::make_shared<const Groupings>(keys, std::move(store), switches)) {}

Layout Layout::restricted_to(const Sequence& members) const {
  const auto keys_in = [&](const Grouping& grouping) {
    std::vector<int32_t> keys = members.values();
    for (int32_t& key : keys) key = grouping.numbers()[key];
    return keys;
  };
  std::vector<std::vector<int32_t>> keys(groupings_->levels.size());
  for (size_t level = 0; level < keys.size(); ++level) keys[level] = keys_in(groupings_->level(level));
  const Grouping& switches = *groupings_->switches;
  return Layout(keys, groupings_->store, switches.groups > 1 ? keys_in(switches) : std::vector<int32_t>());
}

int Layout::ranks() const { return groupings_->singles->groups; }
int Layout::nodes() const { return groupings_->nodes().groups; }
int Layout::most_ranks_on_a_node() const { return groupings_->nodes().largest; }
int Layout::node_of(int rank) const { return groupings_->nodes().numbers()[rank]; }

colltool_shape Layout::shape(int rank, uint32_t needs) const {
  return {sizeof(colltool_shape),
          ranks(),
          rank,
          static_cast<int32_t>(groupings_->levels.size()),
          (needs & COLLTOOL_IGNORES_GROUP_OF) != 0 ? nullptr : groupings_->full_tables(),
          groupings_->levels.data(),
          groupings_->runs,
          groupings_->singles,
          groupings_->whole,
          groupings_->switches};
}

}  // namespace colltool::plan
