// Meeting: every rank posts a number and learns the largest.
#pragma once

#include "run.hpp"

namespace shm {

class Meeting {
 public:
  int64_t number = 0;
  // Set on all ranks that take part unless all do, with the same call. The run is then still open.
  bool has_stranger = false;

  template <colltool_collective C>
  colltool_progress start(Run& run) {
    next_rank_ = -1;
    has_stranger = false;
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    const uint64_t label = run.call().bytes | uint64_t{C} << Run::label_size_bits;
    const bool posts = next_rank_ < 0;
    if (posts && !try_post(run.ring, position, label, number)) return COLLTOOL_WAITING;
    for (next_rank_ = std::max(next_rank_, 0); next_rank_ < run.ranks; ++next_rank_) {
      int64_t theirs = 0;
      const colltool_progress fetched = try_fetch(run.ring, next_rank_, position, label, theirs);
      has_stranger = fetched == COLLTOOL_FAILED;
      if (fetched != COLLTOOL_DONE) return posts || has_stranger ? COLLTOOL_MOVED : COLLTOOL_WAITING;
      number = std::max(number, theirs);
    }
    run.ring.note_all_entered();
    return COLLTOOL_DONE;
  }

 private:
  static constexpr Position position = upper_positions + 2;  // after those of a single copy

  int next_rank_ = -1;
};

}  // namespace shm
