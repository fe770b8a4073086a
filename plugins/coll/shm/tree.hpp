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
    first_ = run.ring.take_stamps(2);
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
        const Slot* slot = run.ring.arrived(child, first_);
        if (slot == nullptr) return COLLTOOL_WAITING;
        if (slot->message_bytes != bytes) return COLLTOOL_FAILED;
        run.reduce(run.recv(), so_far_, run.ring.payload(child, first_, bytes), bytes);
        so_far_ = run.recv();
      }
    }
    if (!has_posted_) {
      const Stamp stamp = run.rank == 0 ? first_ + 1 : first_;
      std::byte* slot = run.ring.try_claim(stamp, bytes);
      if (slot == nullptr) return COLLTOOL_WAITING;
      copy_bytes(slot, so_far_, bytes);
      run.ring.publish(stamp, bytes, bytes, every_rank);
      has_posted_ = true;
      if (run.rank != 0) return COLLTOOL_MOVED;
    } else {
      if (run.ring.arrived(0, first_ + 1) == nullptr) return COLLTOOL_WAITING;
      copy_bytes(run.recv(), run.ring.payload(0, first_ + 1, bytes), bytes);
    }
    run.ring.acknowledge(first_ + 2);
    run.ring.note_all_reached(first_);
    return COLLTOOL_DONE;
  }

 private:
  Stamp first_ = 0;
  int64_t radix_ = 2;
  int64_t stride_ = 1;
  int64_t child_ = 1;
  const std::byte* so_far_ = nullptr;
  bool has_posted_ = false;
};

}  // namespace shm
