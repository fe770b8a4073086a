#include "hierarchy.hpp"

#include <algorithm>
#include <numeric>

namespace colltool::hier {
namespace {

// Each level adds a stage to every call, and costs its leaders a team with shared memory of its own.
constexpr size_t most_inner_levels = 4;

Partition runs_of(const Partition& partition) {
  Partition runs(partition.size());
  for (size_t rank = 1; rank < runs.size(); ++rank) {
    runs[rank] = runs[rank - 1] + (partition[rank] != partition[rank - 1] ? 1 : 0);
  }
  return runs;
}

// Single ranks, then those of the levels that differ, then all ranks.
std::vector<Partition> nested(int ranks, std::vector<Partition> levels) {
  std::vector<Partition> partitions(1, Partition(ranks));
  std::iota(partitions[0].begin(), partitions[0].end(), 0);
  levels.emplace_back(ranks, 0);
  for (Partition& level : levels) {
    if (group_count(level) < group_count(partitions.back())) partitions.push_back(std::move(level));
  }
  while (partitions.size() > most_inner_levels + 2) partitions.erase(partitions.begin() + 1);
  return partitions;
}

int lowest_with(const Partition& partition, int rank) {
  return static_cast<int>(std::find(partition.begin(), partition.end(), partition[rank]) - partition.begin());
}

// The leaders of the `fine` groups within this rank's `coarse` group.
Stage stage_between(const Builder& b, const Partition& fine, const Partition& coarse) {
  Stage stage;
  std::vector<int> member_of(group_count(fine), -1);
  for (int rank = 0; rank < b.ranks; ++rank) {
    if (coarse[rank] != coarse[b.rank]) continue;
    int& member = member_of[fine[rank]];
    if (member < 0) {
      member = static_cast<int>(stage.members.size());
      stage.members.push_back(rank);
      stage.weights.push_back(0);
    }
    ++stage.weights[member];
  }
  stage.own = member_of[fine[b.rank]];
  stage.toward_root = member_of[fine[b.call.root]];
  return stage;
}

}  // namespace

Partition nodes_of(const Builder& b) {
  const int32_t* node_of = b.shape.group_of[b.shape.levels - 1];
  return {node_of, node_of + b.ranks};
}

int group_count(const Partition& partition) {
  return *std::max_element(partition.begin(), partition.end()) + 1;
}

bool is_consecutive(const Partition& partition) { return std::is_sorted(partition.begin(), partition.end()); }

Hierarchy::Hierarchy(const Builder& b) : ranks_(b.ranks) {
  std::vector<Partition> levels;
  levels.reserve(b.shape.levels + 1);
  for (int level = 0; level < b.shape.levels; ++level) {
    levels.emplace_back(b.shape.group_of[level], b.shape.group_of[level] + b.ranks);
  }
  const bool spans_nodes = group_count(levels.back()) > 1;
  is_regrouped = b.call.commutative == 0 && !std::all_of(levels.begin(), levels.end(), is_consecutive);
  if (is_regrouped) levels = {runs_of(levels.back())};
  partitions_ = nested(b.ranks, std::move(levels));

  const size_t top = partitions_.size() - 1;
  is_flat = top <= 1;
  root_leader = top == 0 ? 0 : lowest_with(partitions_[top - 1], b.call.root);
  for (size_t level = 1; level <= top && lowest_with(partitions_[level - 1], b.rank) == b.rank; ++level) {
    Stage stage = stage_between(b, partitions_[level - 1], partitions_[level]);
    stage.is_top = level == top;
    if (stage.is_top && spans_nodes) stage.level = COLLTOOL_INTER_NODE;
    if (stage.members.size() > 1) stages.push_back(std::move(stage));
  }
}

std::vector<int32_t> Hierarchy::ranks_by_group() const {
  std::vector<int32_t> order(ranks_);
  std::iota(order.begin(), order.end(), 0);
  for (const Partition& partition : partitions_) {
    if (is_consecutive(partition) && std::is_sorted(order.begin(), order.end())) continue;
    std::stable_sort(order.begin(), order.end(),
                     [&](int32_t a, int32_t b) { return partition[a] < partition[b]; });
  }
  return order;
}

std::vector<colltool_block> blocks_of(const std::vector<uint64_t>& counts, uint64_t unit_bytes) {
  std::vector<colltool_block> blocks;
  blocks.reserve(counts.size());
  uint64_t offset = 0;
  for (uint64_t count : counts) {
    blocks.push_back({static_cast<int64_t>(offset), count * unit_bytes});
    offset += count * unit_bytes;
  }
  return blocks;
}

bool are_equal(const std::vector<colltool_block>& blocks) {
  return std::all_of(blocks.begin(), blocks.end(),
                     [&](const colltool_block& block) { return block.bytes == blocks[0].bytes; });
}

}  // namespace colltool::hier
