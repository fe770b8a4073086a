#include "plan/grouping.hpp"

#include <algorithm>
#include <numeric>

namespace colltool::plan {
namespace {

bool is_below(int32_t index, int32_t count) { return index >= 0 && index < count; }

const Grouping& full(const colltool_grouping* grouping) { return *static_cast<const Grouping*>(grouping); }

int32_t rank_at(const colltool_rank_list* list, int32_t index) {
  return is_below(index, list->count) ? static_cast<const RankList*>(list)->ranks()[index] : -1;
}

int32_t index_of_rank(const colltool_rank_list* list, int32_t rank) {
  return static_cast<const RankList*>(list)->find(rank);
}

}  // namespace

RankList::RankList(Sequence ranks, const Grouping& source, const Grouping& within)
    : colltool_rank_list{sizeof(colltool_rank_list), ranks.size(), rank_at, index_of_rank},
      ranks_(std::move(ranks)),
      source_(source),
      within_(within) {}

const RankList* RankList::from(const colltool_rank_list* list) {
  return list != nullptr && list->at == rank_at ? static_cast<const RankList*>(list) : nullptr;
}

int32_t RankList::find(int32_t rank) const {
  const Sequence& numbers = source_.numbers();
  if (!is_below(rank, numbers.size())) return -1;
  const int32_t group = numbers[rank];
  // Each group that the list lacks moves the rank one place forward at most.
  int32_t low = std::max(0, group - (source_.groups - count));
  int32_t high = std::min(group, count - 1);
  while (low < high) {
    const int32_t middle = std::midpoint(low, high);
    if (numbers[ranks_[middle]] < group) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low == high && ranks_[low] == rank ? low : -1;
}

bool RankList::crosses(const RankList& other) const {
  return within_.divides(other.source_) || other.within_.divides(source_);
}

constexpr colltool_grouping Grouping::functions = {
    .size = sizeof(colltool_grouping),
    .group_of =
        [](const colltool_grouping* self, int32_t rank) {
          const Sequence& numbers = full(self).numbers_;
          return is_below(rank, numbers.size()) ? numbers[rank] : -1;
        },
    .group_size =
        [](const colltool_grouping* self, int32_t group) {
          return is_below(group, self->groups) ? full(self).size_of(group) : -1;
        },
    .member = [](const colltool_grouping* self, int32_t group,
                 int32_t n) { return is_below(group, self->groups) ? full(self).member_of(group, n) : -1; },
    .nth_members = [](const colltool_grouping* self, int32_t n, const colltool_grouping* within,
                      int32_t group) -> const colltool_rank_list* {
      if (!is_below(n, self->largest) || within == nullptr || !is_below(group, within->groups))
        return nullptr;
      try {
        return &full(self).list(n, full(within), group);
      } catch (const std::exception&) {
        return nullptr;  // No exception may pass through a planner.
      }
    }};

Grouping::Grouping(std::span<const int32_t> numbers, const Grouping* outer, const Sequence::Store& store)
    : colltool_grouping(functions), numbers_(numbers, store), outer_(outer), store_(store) {
  groups = *std::max_element(numbers.begin(), numbers.end()) + 1;
  is_consecutive = std::is_sorted(numbers.begin(), numbers.end()) ? 1 : 0;
  std::vector<int32_t> starts(groups + 1);
  for (int32_t group : numbers) ++starts[group + 1];
  smallest = *std::min_element(starts.begin() + 1, starts.end());
  largest = *std::max_element(starts.begin() + 1, starts.end());
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  starts_ = Sequence(starts, store);
  if (is_consecutive != 0) {
    members_ = Sequence::counting(numbers_.size());
    return;
  }
  std::vector<int32_t> members(numbers.size());
  for (int32_t rank = 0; rank < numbers_.size(); ++rank) members[starts[numbers[rank]]++] = rank;
  members_ = Sequence(members, store);
}

Grouping::Grouping(Trivial kind, int32_t ranks, const Grouping* outer, const Sequence::Store& store)
    : colltool_grouping(functions), members_(Sequence::counting(ranks)), outer_(outer), store_(store) {
  const bool is_whole = kind == Trivial::whole;
  groups = is_whole ? 1 : ranks;
  smallest = largest = is_whole ? ranks : 1;
  is_consecutive = 1;
  numbers_ = Sequence::strided(ranks, 0, is_whole ? 0 : 1);
  starts_ = Sequence::strided(groups + 1, 0, largest);
}

bool Grouping::divides(const Grouping& other) const {
  const Grouping* around = this;
  while (around != nullptr && around != &other) around = around->outer_;
  return around != nullptr;
}

int32_t Grouping::member_of(int32_t group, int32_t n) const {
  return is_below(n, smallest) || is_below(n, size_of(group)) ? members_[starts_[group] + n] : -1;
}

std::vector<int32_t> Grouping::collect(int32_t n, const Grouping& within, int32_t group) const {
  std::vector<int32_t> ranks;
  // Goes through our groups or through the ranks in question, whichever are fewer.
  if (groups <= within.size_of(group)) {
    for (int32_t own = 0; own < groups; ++own) {
      const int32_t rank = member_of(own, n);
      if (rank >= 0 && within.numbers_[rank] == group) ranks.push_back(rank);
    }
    return ranks;
  }
  for (int32_t index = 0; index < within.size_of(group); ++index) {
    const int32_t rank = within.member_of(group, index);
    if (member_of(numbers_[rank], n) == rank) ranks.push_back(rank);
  }
  std::sort(ranks.begin(), ranks.end(), [&](int32_t a, int32_t b) { return numbers_[a] < numbers_[b]; });
  return ranks;
}

const RankList& Grouping::list(int32_t n, const Grouping& within, int32_t group) const {
  const std::tuple key(n, &within, group);
  const std::lock_guard lock(mutex_);
  if (const auto known = lists_.find(key); known != lists_.end()) return known->second;
  const bool is_everyone = largest == 1 && within.groups == 1;
  Sequence ranks = is_everyone ? members_ : Sequence(collect(n, within, group), store_);
  return lists_.try_emplace(key, std::move(ranks), *this, within).first->second;
}

}  // namespace colltool::plan
