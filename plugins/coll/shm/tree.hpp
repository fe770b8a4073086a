// Short allreduce for many ranks: a k-nomial tree over consecutive ranks reduces to rank 0, which posts
// the result for all. About log_k(ranks) + 1 hops, and a rank reads few slots. Rank order is kept.
#pragma once

#include "run.hpp"

namespace shm {

class Tree {
 public:
  void set_radix(int64_t radix) { radix_ = radix; }

  template <colltool_collective C>
  colltool_progress start(Run& run) {
    stride_ = child_ = 1;
    so_far_ = run.input();
    has_posted_ = false;
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    const size_t bytes = run.call().bytes;
    for (; stride_ < run.ranks && run.rank % (stride_ * radix_) == 0; stride_ *= radix_, child_ = 1) {
      for (; child_ < radix_ && run.rank + child_ * stride_ < run.ranks; ++child_) {
        const auto child = static_cast<int>(run.rank + child_ * stride_);
        const Ring::Arrival arrival = run.ring.try_receive(child, upward, bytes, bytes);
        if (arrival.progress != COLLTOOL_DONE) return arrival.progress;
        run.reduce(run.recv(), so_far_, arrival.payload, bytes);
        so_far_ = run.recv();
      }
    }
    if (!has_posted_) {
      const Ring::Claim claim = run.ring.try_claim(run.rank == 0 ? downward : upward, bytes);
      if (claim.slot == nullptr) return COLLTOOL_WAITING;
      copy_bytes(claim.payload, so_far_, bytes);
      run.ring.publish(claim, bytes, every_rank);
      has_posted_ = true;
      if (run.rank != 0) return COLLTOOL_MOVED;
    } else {
      const Ring::Arrival arrival = run.ring.try_receive(0, downward, bytes, bytes);
      if (arrival.progress != COLLTOOL_DONE) return arrival.progress;
      copy_bytes(run.recv(), arrival.payload, bytes);
    }
    run.ring.note_all_entered();
    return COLLTOOL_DONE;
  }

 private:
  static constexpr Position upward = 0;
  static constexpr Position downward = 1;

  int64_t radix_ = 2;
  int64_t stride_ = 1;
  int64_t child_ = 1;
  const std::byte* so_far_ = nullptr;
  bool has_posted_ = false;
};

}  // namespace shm
