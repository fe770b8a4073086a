// Dissemination barrier on one counter for each rank: log_k(ranks) rounds, each reading k - 1 counters.
// Its memory is its own, and tiny, so that a communicator that only synchronises is cheap to set up.
#pragma once

#include <utility>

#include "ring.hpp"

namespace shm {

class Barrier {
 public:
  explicit Barrier(const colltool_team& team) : team_(team), rounds_(team.first_count) {}

  bool map() {
    if (!std::exchange(has_tried_, true))
      map_region(team_, "barrier", sizeof(Counter), sizeof(Counter), counters_);
    return !counters_.empty();
  }

  colltool_progress start(int64_t radix) {
    radix_ = radix;
    stride_ = 1;
    enter_round();
    return advance();
  }

  colltool_progress advance() {
    for (colltool_progress stalled = COLLTOOL_WAITING;; stalled = COLLTOOL_MOVED) {
      const int64_t reach = std::min<int64_t>(stride_ * radix_, team_.ranks);
      for (; distance_ < reach; distance_ += stride_) {
        const int64_t peer = team_.rank - distance_ + (team_.rank < distance_ ? team_.ranks : 0);
        if (counters_[peer]->rounds.load(std::memory_order_acquire) < rounds_) return stalled;
      }
      if (reach == team_.ranks) return COLLTOOL_DONE;
      stride_ *= radix_;
      enter_round();
    }
  }

 private:
  struct alignas(128) Counter {
    std::atomic<uint64_t> rounds;  // releases all that its rank, and those it has heard from, did before
  };

  void enter_round() {
    counters_[team_.rank]->rounds.store(++rounds_, std::memory_order_release);
    distance_ = stride_;
  }

  const colltool_team& team_;
  std::vector<Counter*> counters_;
  uint64_t rounds_;
  int64_t radix_ = 2;
  int64_t stride_ = 1;
  int64_t distance_ = 1;
  bool has_tried_ = false;
};

}  // namespace shm
