// What stands behind colltool_grouping and colltool_rank_list.
#pragma once

#include <colltool/plugin/call.h>

#include <map>
#include <mutex>
#include <tuple>

#include "plan/sequence.hpp"

namespace colltool::plan {

class Grouping;

// Members of different groups of `source`, in the order of those groups, that lie in one group of `within`.
class RankList : public colltool_rank_list {
 public:
  RankList(Sequence ranks, const Grouping& source, const Grouping& within);
  // Null unless colltool made the list.
  static const RankList* from(const colltool_rank_list* list);

  const Sequence& ranks() const { return ranks_; }
  const Grouping& source() const { return source_; }
  // The rank's index, or -1.
  int32_t find(int32_t rank) const;
  // Whether the groupings alone show that the two lists share at most one rank.
  bool crosses(const RankList& other) const;

 private:
  Sequence ranks_;
  const Grouping& source_;
  const Grouping& within_;
};

// One way to divide all ranks into groups. Const members are thread-safe.
class Grouping : public colltool_grouping {
 public:
  // `numbers` gives each rank's group, counted in the order of the groups' lowest ranks. Every group lies
  // within one of `outer`, unless that is null. `outer` and `store` must outlive the grouping.
  Grouping(std::span<const int32_t> numbers, const Grouping* outer, const Sequence::Store& store);
  // Either a group for each rank, or one for all.
  enum class Trivial { singles, whole };
  Grouping(Trivial kind, int32_t ranks, const Grouping* outer, const Sequence::Store& store);

  const Sequence& numbers() const { return numbers_; }
  bool divides(const Grouping& other) const;
  // As colltool_grouping::nth_members. The list is made once, and lasts as long as the grouping.
  const RankList& list(int32_t n, const Grouping& within, int32_t group) const;

 private:
  static const colltool_grouping functions;

  int32_t size_of(int32_t group) const { return starts_[group + 1] - starts_[group]; }
  int32_t member_of(int32_t group, int32_t n) const;
  std::vector<int32_t> collect(int32_t n, const Grouping& within, int32_t group) const;

  Sequence numbers_;
  Sequence members_;  // all ranks, sorted by group
  Sequence starts_;   // of each group in members_, and then the end
  const Grouping* outer_;
  const Sequence::Store& store_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<int32_t, const Grouping*, int32_t>, RankList> lists_;
};

}  // namespace colltool::plan
