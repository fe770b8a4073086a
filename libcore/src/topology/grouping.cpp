#include "topology/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "base/hash.hpp"

namespace colltool::topology {
namespace {

using ScopedKey = std::pair<int, uint64_t>;

ScopedKey choices_of(const PlacedRank& rank) {
  uint64_t digest = 0;
  for (const auto& candidate : rank.placement->candidates) digest = hash_combine(digest, candidate.key);
  return {rank.scope, digest};
}

// Shares out the ranks that name the same candidates, in even blocks.
class Dealer {
 public:
  explicit Dealer(const std::vector<PlacedRank>& ranks) {
    for (const PlacedRank& rank : ranks) {
      if (rank.placement->candidates.size() > 1) ++shares_[choices_of(rank)].ranks;
    }
  }

  const Placement::Candidate& next(const PlacedRank& rank) {
    const auto& candidates = rank.placement->candidates;
    if (candidates.size() == 1) return candidates[0];
    Share& share = shares_[choices_of(rank)];
    return candidates[share.dealt++ * candidates.size() / share.ranks];
  }

 private:
  struct Share {
    size_t ranks = 0;
    size_t dealt = 0;
  };
  std::map<ScopedKey, Share> shares_;
};

// Closes a group as soon as it is large enough; a short tail joins the one before.
void merge_until(uint64_t min_ranks, std::vector<Group> parts, Split& split) {
  size_t left = 0;
  for (const Group& part : parts) left += part.ranks.size();
  const bool is_possible = left >= min_ranks;
  std::stable_sort(parts.begin(), parts.end(), [](const Group& a, const Group& b) {
    return strverscmp(a.name.c_str(), b.name.c_str()) < 0;
  });
  Group open;
  for (const Group& part : parts) {
    const bool is_first = open.ranks.empty();
    if (is_first) open.name = part.name;
    open.ranks.insert(open.ranks.end(), part.ranks.begin(), part.ranks.end());
    left -= part.ranks.size();
    if (left > 0 && (open.ranks.size() < min_ranks || left < min_ranks)) continue;
    if (!is_first) open.name += " to " + part.name;
    std::sort(open.ranks.begin(), open.ranks.end());
    if (is_possible) {
      split.groups.push_back(std::move(open));
    } else {
      const size_t count = open.ranks.size();
      split.null.push_back({{fmt::format("a group needs {} ranks, and there are only {}", min_ranks, count),
                             fmt::format("ask for {} or fewer", count)},
                            std::move(open.ranks)});
    }
    open = {};
  }
}

}  // namespace

std::vector<int> Split::group_of_ranks() const {
  size_t count = 0;
  for (const Group& group : groups) count += group.ranks.size();
  for (const NullRanks& refused : null) count += refused.ranks.size();
  std::vector<int> group_of(count, -1);
  for (size_t index = 0; index < groups.size(); ++index) {
    for (int rank : groups[index].ranks) group_of[rank] = static_cast<int>(index);
  }
  return group_of;
}

Split group_ranks(const std::vector<PlacedRank>& ranks) {
  Split split;
  Dealer dealer(ranks);
  std::vector<Group> groups;
  std::map<ScopedKey, size_t> group_index;
  std::map<Refusal, size_t> null_index;
  for (size_t rank = 0; rank < ranks.size(); ++rank) {
    const Placement& placement = *ranks[rank].placement;
    if (placement.candidates.empty()) {
      const auto [entry, is_new] = null_index.try_emplace(placement.refusal, split.null.size());
      if (is_new) split.null.push_back({placement.refusal});
      split.null[entry->second].ranks.push_back(static_cast<int>(rank));
    } else {
      const auto& chosen = dealer.next(ranks[rank]);
      const auto [entry, is_new] = group_index.try_emplace({ranks[rank].scope, chosen.key}, groups.size());
      if (is_new) groups.push_back({chosen.name});
      groups[entry->second].ranks.push_back(static_cast<int>(rank));
    }
  }
  std::map<ScopedKey, std::vector<Group>> to_merge;
  for (Group& group : groups) {
    const PlacedRank& first = ranks[group.ranks[0]];
    const uint64_t min_ranks = first.placement->min_ranks;
    (min_ranks > 0 ? to_merge[{first.scope, min_ranks}] : split.groups).push_back(std::move(group));
  }
  if (to_merge.empty()) return split;
  for (auto& [scope_and_size, parts] : to_merge) merge_until(scope_and_size.second, std::move(parts), split);
  const auto by_lowest_rank = [](const auto& a, const auto& b) { return a.ranks[0] < b.ranks[0]; };
  std::sort(split.groups.begin(), split.groups.end(), by_lowest_rank);
  std::sort(split.null.begin(), split.null.end(), by_lowest_rank);
  return split;
}

}  // namespace colltool::topology
