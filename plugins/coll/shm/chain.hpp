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
    chunk_ = 0;
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    const Position position = upper_positions + chunk_;
    const size_t bytes = run.bytes_of_chunk(chunk_, run.call().bytes);
    const uint64_t label = run.label_of(run.call().bytes);
    const std::byte* prefix = nullptr;
    if (run.rank != 0) {
      const Ring::Arrival arrival = run.ring.try_receive(run.rank - 1, position, bytes, label);
      if (arrival.progress != COLLTOOL_DONE) return arrival.progress;
      prefix = arrival.payload;
    }
    const bool is_last = run.rank == run.ranks - 1;
    const Ring::Claim next = is_last ? Ring::Claim{} : run.ring.try_claim(position, bytes);
    if (!is_last && next.slot == nullptr) return COLLTOOL_WAITING;

    const auto offset = static_cast<int64_t>(chunk_ * run.chunk_bytes);
    const std::byte* own = run.input_at(offset, bytes);
    const bool extends_prefix = C == COLLTOOL_SCAN && prefix != nullptr;
    if (extends_prefix) {
      run.reduce(run.result_at(offset), prefix, own, bytes);
      run.deliver(offset, bytes);
      own = run.result_at(offset);
    }
    if (!is_last) {
      if (C == COLLTOOL_EXSCAN && prefix != nullptr) {
        run.reduce(next.payload, prefix, own, bytes);
      } else {
        run.copier.into_slot(next.payload, own, bytes);
      }
      run.ring.publish(next, label, run.rank + 1);
    }
    if (C == COLLTOOL_EXSCAN && prefix != nullptr) run.into_result(offset, prefix, bytes);
    if (C == COLLTOOL_SCAN && !extends_prefix && run.call().in_place == 0)
      run.into_result(offset, own, bytes);
    run.ring.acknowledge(position + 1);
    return ++chunk_ == chunks_ ? COLLTOOL_DONE : COLLTOOL_MOVED;
  }

 private:
  uint64_t chunks_ = 0;
  uint64_t chunk_ = 0;
};

}  // namespace shm
