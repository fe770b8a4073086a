#pragma once

#include <mutex>
#include <optional>
#include <unordered_set>

#include "engine/queue.hpp"
#include "team/exchange.hpp"

namespace colltool::team {

// A context's message tags. A team that sends messages takes a block that is free on all its ranks.
class Tags {
 public:
  // A full block has the lanes of the team's queue, one for each level and channel of its subgroups, and a
  // tag under which their communicators are made.
  static constexpr int first_subgroup_lane = engine::Queue::lane_count;
  static constexpr int group_making_tag = first_subgroup_lane + 12;
  static constexpr int full_block = group_making_tag + 1;

  explicit Tags(int count) : block_(count >= 16 * full_block ? full_block : 1), blocks_(count / block_) {}

  // If not, a block is a single tag.
  bool has_full_blocks() const { return block_ == full_block; }

  // Collective. The block's first tag, or nothing on all ranks. Threads may agree for several teams at once.
  std::optional<int> agree_on_block(uint64_t team_id, Exchange& exchange);
  void give_back(int first_tag);

 private:
  bool try_take(int first_tag);

  int block_;
  int blocks_;
  std::mutex mutex_;
  std::unordered_set<int> taken_;
};

}  // namespace colltool::team
