// Barrier in levels: each head waits for its children and tells its own, the members of the last stage wait
// for one another, and one store of each head lets all its children go.
#pragma once

#include "ring.hpp"
#include "route.hpp"

namespace shm {

class LevelBarrier {
 public:
  explicit LevelBarrier(const colltool_team& team) : team_(team), count_(team.first_count) {}

  bool map() {
    if (!std::exchange(has_tried_, true))
      map_region(team_, "level barrier", sizeof(Flags), sizeof(Flags), flags_);
    return !flags_.empty();
  }

  colltool_progress start(const Groups& groups) {
    // Where ranks take turns, one that waits for all of a large group is cheaper than all of them doing so.
    route_.find({.groups = &groups, .is_headless = groups.own(groups.stages() - 1).members <= usual_radix},
                team_.rank);
    ++count_;
    next_ = 0;
    has_arrived_ = false;
    return advance();
  }

  colltool_progress advance() {
    const bool had_arrived = has_arrived_;
    if (!has_arrived_) {
      if (!have_arrived(route_.child_ranks)) return COLLTOOL_WAITING;
      flags_[team_.rank]->arrived.store(count_, std::memory_order_release);
      has_arrived_ = true;
    }
    const int parent = route_.parent.rank;
    if (parent >= 0 ? flags_[parent]->released.load(std::memory_order_acquire) < count_
                    : !have_arrived(route_.peers))
      return had_arrived ? COLLTOOL_WAITING : COLLTOOL_MOVED;
    if (!route_.children.empty()) flags_[team_.rank]->released.store(count_, std::memory_order_release);
    return COLLTOOL_DONE;
  }

 private:
  struct Flags {
    alignas(128) std::atomic<uint64_t> arrived;  // with all below it
    alignas(128) std::atomic<uint64_t> released;
  };

  bool have_arrived(const std::vector<int>& ranks) {
    for (; next_ < ranks.size(); ++next_) {
      if (flags_[ranks[next_]]->arrived.load(std::memory_order_acquire) < count_) return false;
    }
    next_ = 0;
    return true;
  }

  const colltool_team& team_;
  std::vector<Flags*> flags_;
  Route route_;
  uint64_t count_;
  size_t next_ = 0;
  bool has_arrived_ = false;
  bool has_tried_ = false;
};

}  // namespace shm
