#include "hierarchy.hpp"

#include <algorithm>
#include <numeric>

namespace colltool::hier {
namespace {

// Each level adds a stage to every call, and costs its leaders a team with shared memory of its own.
constexpr size_t most_inner_levels = 4;

bool has_consecutive_levels(const Builder& b) {
  for (int level = 0; level < b.shape.levels; ++level) {
    if (!b.grouping(level).is_consecutive()) return false;
  }
  return true;
}

bool keeps_rank_order(const colltool_call& call) {
  return call.commutative == 0 || call.collective == COLLTOOL_SCAN || call.collective == COLLTOOL_EXSCAN;
}

// Single ranks, then those of the levels that differ, then perhaps switches, then all ranks.
std::vector<Grouping> nested(const Builder& b, bool is_regrouped, bool by_switch) {
  std::vector<Grouping> groupings;
  groupings.reserve(b.shape.levels + 3);
  groupings.push_back(b.singles());
  const auto add = [&](Grouping coarser) {
    if (coarser.groups() < groupings.back().groups()) groupings.push_back(coarser);
  };
  if (is_regrouped) {
    add(b.runs());
  } else {
    for (int level = 0; level < b.shape.levels; ++level) add(b.grouping(level));
  }
  add(b.whole());
  while (groupings.size() > most_inner_levels + 2) groupings.erase(groupings.begin() + 1);
  if (const Grouping switches = b.switches();
      by_switch && switches.groups() > 1 && (switches.is_consecutive() || !keeps_rank_order(b.call))) {
    groupings.pop_back();
    add(switches);
    add(b.whole());
  }
  return groupings;
}

int leader_of(Grouping grouping, int rank) { return grouping.member(grouping.group_of(rank), 0); }

}  // namespace

Group own_node(const Builder& b) {
  return {b.singles().nth_members(0, b.nodes(), b.nodes().group_of(b.rank)), COLLTOOL_INTRA_NODE};
}

void pass_on(Builder& b) {
  if (b.ranks > 1) {
    const Group all{b.singles().nth_members(0, b.whole(), 0),
                    b.nodes().groups() > 1 ? COLLTOOL_INTER_NODE : COLLTOOL_INTRA_NODE};
    Steps{b}.run(all, b.call, send_buffer, recv_buffer);
  } else if (b.call.in_place == 0) {
    const int64_t offset = b.call.collective == COLLTOOL_ALLGATHERV ? b.call.recv_blocks[0].offset : 0;
    b.copy(recv_buffer + offset, send_buffer, b.call.bytes);
  }
}

Hierarchy::Hierarchy(const Builder& b, bool by_switch)
    : is_regrouped(keeps_rank_order(b.call) && !has_consecutive_levels(b)),
      groupings_(nested(b, is_regrouped, by_switch)) {
  const size_t top = groupings_.size() - 1;
  is_flat = top <= 1;
  root_leader = top == 0 ? 0 : leader_of(groupings_[top - 1], b.call.root);
  stages.reserve(top);
  for (size_t level = 1; level <= top; ++level) {
    const Grouping parts = groupings_[level - 1], around = groupings_[level];
    const int group = around.group_of(b.rank);
    const RankList members = parts.nth_members(0, around, group);
    if (members.size() == 1) continue;
    const bool is_top = level == top, holds_root = around.group_of(b.call.root) == group;
    const int own = members[0] == b.rank ? 0 : members.index_of(b.rank);
    stages.push_back(
        {{members, around.groups() < b.nodes().groups() ? COLLTOOL_INTER_NODE : COLLTOOL_INTRA_NODE},
         parts,
         own,
         holds_root ? members.index_of(leader_of(parts, b.call.root)) : -1,
         is_top});
    if (own != 0) break;  // Only the group's leader goes on.
  }
}

bool Hierarchy::is_consecutive() const {
  return std::all_of(groupings_.begin(), groupings_.end(),
                     [](Grouping each) { return each.is_consecutive(); });
}

std::vector<int32_t> Hierarchy::ranks_by_group() const {
  if (is_consecutive()) return {};
  std::vector<int32_t> order(groupings_.front().groups());
  std::iota(order.begin(), order.end(), 0);
  std::vector<int32_t> sorted(order.size());
  // A stable counting sort by each level in turn, from the innermost.
  for (size_t level = 1; level + 1 < groupings_.size(); ++level) {
    const Grouping grouping = groupings_[level];
    std::vector<int32_t> next(grouping.groups());
    for (int group = 1; group < grouping.groups(); ++group) {
      next[group] = next[group - 1] + grouping.group_size(group - 1);
    }
    for (int32_t rank : order) sorted[next[grouping.group_of(rank)]++] = rank;
    order.swap(sorted);
  }
  return order;
}

}  // namespace colltool::hier
