// Posting: a rank writes its data once, chunk by chunk, and all who need it read it from there.
// Serves bcast, reduce, allreduce, scan, exscan, allgather and allgatherv. One hop; a rank reads the
// bytes of all whose data it needs, so long reductions on many ranks are better sliced or chained.
#pragma once

#include "run.hpp"

namespace shm {

class Posting {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    const colltool_call& call = run.call();
    uint64_t longest = call.bytes;
    if constexpr (C == COLLTOOL_ALLGATHERV) {
      for (int rank = 0; rank < run.ranks; ++rank) longest = std::max(longest, call.recv_blocks[rank].bytes);
    }
    chunks_ = run.chunks_in(longest);
    first_ = run.ring.take_stamps(chunks_);
    written_ = writes<C>(run) ? 0 : chunks_;
    read_ = reads<C>(run) ? 0 : chunks_;
    next_writer_ = 1;
    reduction_.restart();
    if (read_ == chunks_) run.ring.acknowledge(first_ + chunks_);
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    bool moved = false;
    for (int pass = 0; pass < chunks_per_advance; ++pass) {
      const bool wrote = written_ < chunks_ && try_write<C>(run);
      // A result may take the place of this rank's input, so a chunk is read only after it is written.
      const colltool_progress reading = read_ < written_ ? try_read<C>(run) : COLLTOOL_WAITING;
      if (reading == COLLTOOL_FAILED) return reading;
      if (reading == COLLTOOL_DONE) run.ring.acknowledge(first_ + ++read_);
      if (written_ == chunks_ && read_ == chunks_) {
        if constexpr (C == COLLTOOL_ALLREDUCE || C == COLLTOOL_ALLGATHER) run.ring.note_all_reached(first_);
        return COLLTOOL_DONE;
      }
      if (!wrote && reading == COLLTOOL_WAITING) break;
      moved = true;
    }
    return moved ? COLLTOOL_MOVED : COLLTOOL_WAITING;
  }

 private:
  static constexpr bool gathers(colltool_collective c) {
    return c == COLLTOOL_ALLGATHER || c == COLLTOOL_ALLGATHERV;
  }

  template <colltool_collective C>
  static bool writes(const Run& run) {
    if constexpr (C == COLLTOOL_BCAST) return run.rank == run.call().root;
    if constexpr (C == COLLTOOL_REDUCE) return run.rank != run.call().root;
    if constexpr (C == COLLTOOL_SCAN || C == COLLTOOL_EXSCAN) return run.rank != run.ranks - 1;
    return true;
  }

  template <colltool_collective C>
  static bool reads(const Run& run) {
    if constexpr (C == COLLTOOL_BCAST || C == COLLTOOL_REDUCE) return !writes<C>(run);
    return C != COLLTOOL_EXSCAN || run.rank != 0;
  }

  template <colltool_collective C>
  static colltool_block block_of(const Run& run, int rank) {
    if constexpr (C == COLLTOOL_ALLGATHERV) return run.call().recv_blocks[rank];
    return {C == COLLTOOL_ALLGATHER ? static_cast<int64_t>(rank * run.call().bytes) : 0, run.call().bytes};
  }

  template <colltool_collective C>
  bool try_write(Run& run) {
    const uint64_t total = run.call().bytes;
    const uint64_t offset = written_ * run.chunk_bytes;
    if (offset < total) {
      const size_t bytes = run.bytes_of_chunk(written_, total);
      std::byte* slot = run.ring.try_claim(first_ + written_, bytes);
      if (slot == nullptr) return false;
      const bool is_in_recv = C == COLLTOOL_BCAST || run.call().in_place != 0;
      const int64_t own_offset = block_of<C>(run, run.rank).offset + offset;
      const std::byte* from = is_in_recv ? run.recv() + own_offset : run.send() + offset;
      run.copier.into_slot(slot, from, bytes);
      run.ring.publish(first_ + written_, bytes, total, C == COLLTOOL_REDUCE ? run.call().root : every_rank);
      if (gathers(C) && !is_in_recv) run.copier.into_result(run.recv() + own_offset, from, bytes);
    }
    ++written_;
    return true;
  }

  template <colltool_collective C>
  colltool_progress try_read(Run& run) {
    if constexpr (C == COLLTOOL_BCAST) {
      return try_copy<C>(run, run.call().root);
    } else if constexpr (gathers(C)) {
      for (; next_writer_ < run.ranks; ++next_writer_) {  // Each starts at another, to spread the load.
        const int writer = run.rank - next_writer_ + (run.rank < next_writer_ ? run.ranks : 0);
        if (const colltool_progress copied = try_copy<C>(run, writer); copied != COLLTOOL_DONE) return copied;
      }
      next_writer_ = 1;
      return COLLTOOL_DONE;
    } else {
      const int end_rank = C == COLLTOOL_SCAN ? run.rank + 1 : C == COLLTOOL_EXSCAN ? run.rank : run.ranks;
      const uint64_t offset = read_ * run.chunk_bytes;
      const size_t bytes = run.bytes_of_chunk(read_, run.call().bytes);
      return reduction_.advance(run, end_rank, first_ + read_, bytes, 0, bytes, run.input() + offset,
                                run.recv() + offset);
    }
  }

  template <colltool_collective C>
  colltool_progress try_copy(Run& run, int writer) const {
    const colltool_block block = block_of<C>(run, writer);
    const uint64_t offset = read_ * run.chunk_bytes;
    if (offset >= block.bytes) return COLLTOOL_DONE;
    const Slot* slot = run.ring.arrived(writer, first_ + read_);
    if (slot == nullptr) return COLLTOOL_WAITING;
    if (slot->message_bytes != block.bytes) return COLLTOOL_FAILED;
    const size_t bytes = run.bytes_of_chunk(read_, block.bytes);
    run.copier.into_result(run.recv() + block.offset + offset,
                           run.ring.payload(writer, first_ + read_, bytes), bytes);
    return COLLTOOL_DONE;
  }

  Stamp first_ = 0;
  uint64_t chunks_ = 0;
  uint64_t written_ = 0;
  uint64_t read_ = 0;
  int next_writer_ = 1;
  OrderedReduction reduction_;
};

}  // namespace shm
