// Posting: a rank writes its data once, chunk by chunk, and all who need it read it from there.
// Serves bcast, reduce, allreduce, scan, exscan, allgather and allgatherv. One hop; a rank reads the
// bytes of all whose data it needs, so long reductions on many ranks are better sliced or chained.
#pragma once

#include <utility>

#include "piece.hpp"

namespace shm {

class Posting {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    const colltool_call& call = run.call();
    uint64_t longest = call.bytes;
    if constexpr (C == COLLTOOL_ALLGATHERV) {
      if (call.bytes > call.recv_blocks[run.rank].bytes) return COLLTOOL_FAILED;
      for (int rank = 0; rank < run.ranks; ++rank) longest = std::max(longest, call.recv_blocks[rank].bytes);
    }
    chunks_ = run.chunks_in(longest);
    written_ = writes<C>(run) ? 0 : chunks_;
    read_ = reads<C>(run) ? 0 : chunks_;
    restart<C>();
    if (read_ == chunks_) run.ring.acknowledge(end_of_run);
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    bool moved = false;
    for (int pass = 0; pass < chunks_per_advance; ++pass) {
      const bool wrote = written_ < chunks_ && try_write<C>(run, Chunk(run, written_));
      if (wrote) ++written_;
      // A result may take the place of this rank's input, so a chunk is read only after it is written.
      const colltool_progress reading =
          read_ < written_ ? try_read<C>(run, Chunk(run, read_)) : COLLTOOL_WAITING;
      if (reading == COLLTOOL_FAILED) return reading;
      if (reading == COLLTOOL_DONE) run.ring.acknowledge(++read_);
      if (written_ == chunks_ && read_ == chunks_) return finish<C>(run);
      if (!wrote && reading == COLLTOOL_WAITING) break;
      moved = true;
    }
    return moved ? COLLTOOL_MOVED : COLLTOOL_WAITING;
  }

  Position writes_from() const { return written_ < chunks_ ? written_ : end_of_run; }

 protected:
  template <colltool_collective C>
  void restart() {
    if constexpr (gathers(C)) {
      next_writer_ = 1;
    } else if constexpr (C != COLLTOOL_BCAST) {
      reduction_.restart();
    }
  }

  template <colltool_collective C>
  static colltool_progress finish(Run& run) {
    if constexpr (C == COLLTOOL_ALLREDUCE || C == COLLTOOL_ALLGATHER) run.ring.note_all_entered();
    return COLLTOOL_DONE;
  }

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

  template <colltool_collective C, typename Piece>
  static bool try_write(Run& run, Piece piece) {
    const uint64_t total = run.call().bytes;
    if (!piece.is_within(total)) return true;
    const int64_t offset = piece.offset();
    const size_t bytes = piece.bytes(total);
    const Ring::Claim claim = run.ring.try_claim(piece.index(), bytes);
    if (claim.slot == nullptr) return false;
    const bool is_in_recv = C == COLLTOOL_BCAST || run.call().in_place != 0;
    const int64_t own_offset = block_of<C>(run, run.rank).offset + offset;
    piece.into_slot(claim.payload, is_in_recv, is_in_recv ? own_offset : offset, bytes);
    run.ring.publish(claim, piece.label(total), C == COLLTOOL_REDUCE ? run.call().root : every_rank);
    if (gathers(C) && !is_in_recv) piece.copy_own(own_offset, offset, bytes);
    return true;
  }

  template <colltool_collective C, typename Piece>
  colltool_progress try_read(Run& run, Piece piece) {
    if constexpr (C == COLLTOOL_BCAST) {
      return try_copy<C>(run, piece, run.call().root);
    } else if constexpr (gathers(C)) {
      for (; next_writer_ < run.ranks; ++next_writer_) {  // Each starts at another, to spread the load.
        const int writer = run.rank - next_writer_ + (run.rank < next_writer_ ? run.ranks : 0);
        if (const colltool_progress copied = try_copy<C>(run, piece, writer); copied != COLLTOOL_DONE)
          return copied;
      }
      next_writer_ = 1;
      return COLLTOOL_DONE;
    } else {
      const int end_rank = C == COLLTOOL_SCAN ? run.rank + 1 : C == COLLTOOL_EXSCAN ? run.rank : run.ranks;
      const uint64_t total = run.call().bytes;
      const size_t bytes = piece.bytes(total);
      const colltool_progress progress =
          reduction_.advance(run, end_rank, piece.index(), piece.label(total), bytes, 0, bytes,
                             piece.input_at(piece.offset(), bytes), piece.result_at(piece.offset()));
      if (progress == COLLTOOL_DONE) piece.deliver(piece.offset(), bytes);
      return progress;
    }
  }

 private:
  template <colltool_collective C, typename Piece>
  static colltool_progress try_copy(Run& run, Piece piece, int writer) {
    const colltool_block block = block_of<C>(run, writer);
    if (!piece.is_within(block.bytes)) return COLLTOOL_DONE;
    const size_t bytes = piece.bytes(block.bytes);
    const Ring::Arrival arrival =
        run.ring.try_receive(writer, piece.index(), bytes, piece.label(block.bytes));
    if (arrival.progress == COLLTOOL_DONE)
      piece.into_result(block.offset + piece.offset(), arrival.payload, bytes);
    return arrival.progress;
  }

  uint64_t chunks_ = 0;
  uint64_t written_ = 0;
  uint64_t read_ = 0;
  int next_writer_ = 1;
  OrderedReduction reduction_;
};

// The same where each rank's message fills one slot, so that there is nothing to count.
class ShortPosting : Posting {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    restart<C>();
    must_write_ = writes<C>(run);
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    if (must_write_ && !try_write<C>(run, Whole(run, 0))) return COLLTOOL_WAITING;
    const bool wrote = std::exchange(must_write_, false);
    const colltool_progress reading = reads<C>(run) ? try_read<C>(run, Whole(run, 0)) : COLLTOOL_DONE;
    if (reading == COLLTOOL_DONE) return finish<C>(run);
    return reading == COLLTOOL_WAITING && wrote ? COLLTOOL_MOVED : reading;
  }

 private:
  bool must_write_ = false;
};

}  // namespace shm
