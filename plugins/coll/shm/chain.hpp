// Chained scan and exscan: each rank takes a chunk's prefix from the rank before it and posts the next
// prefix. As many hops as ranks, but a rank reads only one vector, and the chunks overlap.
#pragma once

#include "run.hpp"

namespace shm {

class Chain {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    chunks_ = run.chunks_in(run.call().bytes);
    first_ = run.ring.take_stamps(chunks_);
    chunk_ = 0;
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    const Stamp stamp = first_ + chunk_;
    const size_t bytes = run.bytes_of_chunk(chunk_, run.call().bytes);
    const std::byte* prefix = nullptr;
    if (run.rank != 0) {
      const Slot* slot = run.ring.arrived(run.rank - 1, stamp);
      if (slot == nullptr) return COLLTOOL_WAITING;
      if (slot->message_bytes != run.call().bytes) return COLLTOOL_FAILED;
      prefix = run.ring.payload(run.rank - 1, stamp, bytes);
    }
    const bool is_last = run.rank == run.ranks - 1;
    std::byte* next_prefix = is_last ? nullptr : run.ring.try_claim(stamp, bytes);
    if (!is_last && next_prefix == nullptr) return COLLTOOL_WAITING;

    const std::byte* own = run.input() + chunk_ * run.chunk_bytes;
    const auto result = [&] { return run.recv() + chunk_ * run.chunk_bytes; };
    if (C == COLLTOOL_SCAN && prefix != nullptr) {
      run.reduce(result(), prefix, own, bytes);
      own = result();
    }
    if (!is_last) {
      C == COLLTOOL_EXSCAN&& prefix != nullptr ? run.reduce(next_prefix, prefix, own, bytes)
                                               : run.copier.into_slot(next_prefix, own, bytes);
      run.ring.publish(stamp, bytes, run.call().bytes, run.rank + 1);
    }
    if (const std::byte* mine = C == COLLTOOL_SCAN ? own : prefix; mine != nullptr && mine != result()) {
      run.copier.into_result(result(), mine, bytes);
    }
    run.ring.acknowledge(stamp + 1);
    return ++chunk_ == chunks_ ? COLLTOOL_DONE : COLLTOOL_MOVED;
  }

 private:
  Stamp first_ = 0;
  uint64_t chunks_ = 0;
  uint64_t chunk_ = 0;
};

}  // namespace shm
