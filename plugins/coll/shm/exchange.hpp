// Exchange: in each step a rank writes one block, chunk by chunk, for one reader. Serves the gather,
// scatter, alltoall and reduce_scatter families. A rank does work only for its own blocks, and needs to
// know no other rank's sizes.
#pragma once

#include "piece.hpp"

namespace shm {

template <typename Piece>
class ExchangeOf {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    const colltool_call& call = run.call();
    zigzags_ = reduces(C) && call.commutative == 0;
    const int steps = zigzags_ ? 2 * (run.ranks - 1) : swaps(C) ? run.ranks : run.ranks - 1;
    is_in_place_ = swaps(C) && call.packer != nullptr && call.packer->is_in_place != 0;
    // A step starts in the slot after the last of the step before, where that is known.
    step_positions_ = positions_of_any_block + (is_regular(C) ? run.chunks_in(call.bytes) : 1);

    writer_ = reader_ = {0, steps};
    if (gathers(C) || scatters(C)) {
      const int to_root = gathers(C) ? call.root - run.rank : run.rank - call.root;
      const int step = to_root - 1 + (to_root <= 0 ? run.ranks : 0);
      (gathers(C) ? reader_ : writer_).end_step = run.rank == call.root ? steps : 0;
      (gathers(C) ? writer_ : reader_) = {step, run.rank == call.root ? step : step + 1};
    }
    has_operand_ = false;
    seek_writer<C>(run);
    seek_reader<C>(run);

    const bool has_own =
        gathers(C) || scatters(C) ? run.rank == call.root && call.in_place == 0 : swaps(C) && !is_in_place_;
    own_bytes_ = has_own ? send_block<C>(run, run.rank).bytes : 0;
    own_copied_ = 0;
    if (has_own && own_bytes_ > recv_block<C>(run, run.rank).bytes) return COLLTOOL_FAILED;
    return advance<C>(run);
  }

  template <colltool_collective C>
  colltool_progress advance(Run& run) {
    bool moved = false;
    for (int pass = 0; pass < chunks_per_advance; ++pass) {
      const bool wrote = !writer_.is_done() && try_write<C>(run);
      // The local copy keeps pace with the writing where both run, and otherwise fills the waits.
      const bool copied = (wrote && !scatters(C)) && copy_own<C>(run);
      const colltool_progress reading = reader_.is_done() ? COLLTOOL_WAITING : try_read<C>(run);
      if (reading == COLLTOOL_FAILED) return reading;
      const bool is_idle = !wrote && reading == COLLTOOL_WAITING;
      const bool is_through = writer_.is_done() && reader_.is_done();
      const bool filled = (is_idle || (is_through && !copied)) && copy_own<C>(run);
      if (is_through && own_copied_ == own_bytes_) {
        if constexpr (C == COLLTOOL_ALLTOALL || C == COLLTOOL_REDUCE_SCATTER_BLOCK)
          run.ring.note_all_entered();
        return COLLTOOL_DONE;
      }
      if (is_idle && !filled) break;
      moved = true;
    }
    return moved ? COLLTOOL_MOVED : COLLTOOL_WAITING;
  }

  Position writes_from() const { return writer_.is_done() ? end_of_run : position_of(writer_); }

 private:
  struct Cursor {
    int step = 0;
    int end_step = 0;
    int peer = 0;
    colltool_block block{};
    uint64_t chunk = 0;

    bool is_done() const { return step >= end_step; }
  };

  static constexpr bool gathers(colltool_collective c) {
    return c == COLLTOOL_GATHER || c == COLLTOOL_GATHERV;
  }
  static constexpr bool scatters(colltool_collective c) {
    return c == COLLTOOL_SCATTER || c == COLLTOOL_SCATTERV;
  }
  static constexpr bool reduces(colltool_collective c) {
    return c == COLLTOOL_REDUCE_SCATTER || c == COLLTOOL_REDUCE_SCATTER_BLOCK;
  }
  static constexpr bool swaps(colltool_collective c) { return !gathers(c) && !scatters(c) && !reduces(c); }
  static constexpr bool is_regular(colltool_collective c) {
    return c == COLLTOOL_GATHER || c == COLLTOOL_SCATTER || c == COLLTOOL_ALLTOALL ||
           c == COLLTOOL_REDUCE_SCATTER_BLOCK;
  }

  template <colltool_collective C>
  static colltool_block send_block(const Run& run, int peer) {
    if constexpr (gathers(C)) return {0, run.call().bytes};
    if constexpr (is_regular(C)) return {static_cast<int64_t>(peer * run.call().bytes), run.call().bytes};
    return run.call().send_blocks[peer];
  }

  template <colltool_collective C>
  static colltool_block recv_block(const Run& run, int peer) {
    if constexpr (scatters(C) || reduces(C)) return {0, run.call().bytes};
    if constexpr (is_regular(C)) return {static_cast<int64_t>(peer * run.call().bytes), run.call().bytes};
    return run.call().recv_blocks[peer];
  }

  // The rank `direction` times this step's distance away, or -1. Distances normally wrap around. For
  // operands that must stay in order they go 1, -1, 2, -2 and so on without wrapping, so that each one
  // received is next to those combined so far.
  // In an alltoall the ranks instead meet in pairs, so that a block can replace the one sent the other way.
  template <colltool_collective C>
  int peer_at(const Run& run, int step, int direction) const {
    if constexpr (swaps(C)) {
      const int sum = step + 1 - run.rank;
      const int partner = sum < 0 ? sum + run.ranks : sum == run.ranks ? 0 : sum;
      return partner != run.rank ? partner : -1;
    }
    const int peer = run.rank + direction * (!zigzags_       ? step + 1
                                             : step % 2 == 0 ? step / 2 + 1
                                                             : -(step / 2 + 1));
    if (peer >= 0 && peer < run.ranks) return peer;
    return zigzags_ ? -1 : peer - direction * run.ranks;
  }

  template <colltool_collective C>
  void seek_writer(const Run& run) {
    for (writer_.chunk = 0; !writer_.is_done(); ++writer_.step) {
      writer_.peer = peer_at<C>(run, writer_.step, 1);
      writer_.block = writer_.peer >= 0 ? send_block<C>(run, writer_.peer) : colltool_block{};
      if (writer_.block.bytes != 0) return;
    }
  }

  // Also releases the steps that it skips, whose writers may think that they have something to send.
  template <colltool_collective C>
  void seek_reader(Run& run) {
    for (reader_.chunk = 0; !reader_.is_done(); ++reader_.step) {
      reader_.peer = peer_at<C>(run, reader_.step, -1);
      reader_.block = reader_.peer >= 0 ? recv_block<C>(run, reader_.peer) : colltool_block{};
      if (reader_.block.bytes != 0) break;
    }
    if (reader_.is_done()) {
      run.ring.acknowledge(end_of_run);
    } else if (reader_.step != 0) {
      run.ring.acknowledge(position_of(reader_));
    }
  }

  Position position_of(const Cursor& cursor) const { return cursor.step * step_positions_ + cursor.chunk; }

  template <colltool_collective C>
  bool try_write(Run& run) {
    const Piece piece(run, writer_.chunk);
    const uint64_t total = writer_.block.bytes;
    const Ring::Claim claim = run.ring.try_claim(position_of(writer_), piece.bytes(total));
    if (claim.slot == nullptr) return false;
    piece.into_slot(claim.payload, /*from_recv=*/false, writer_.block.offset + piece.offset(), claim.bytes);
    run.ring.publish(claim, piece.label(total), writer_.peer);
    ++writer_.chunk;
    if (piece.is_last(total)) {
      ++writer_.step;
      seek_writer<C>(run);
    }
    return true;
  }

  template <colltool_collective C>
  colltool_progress try_read(Run& run) {
    const Position position = position_of(reader_);
    if (swaps(C) && is_in_place_ && position >= writes_from()) return COLLTOOL_WAITING;
    if constexpr (!is_regular(C) && !reduces(C)) {
      // Programs do offer more room than is sent, against the standard, and MPI libraries let them.
      const Slot* slot = run.ring.arrived(reader_.peer, position);
      if (slot == nullptr) return run.ring.wait_for(reader_.peer, position);
      reader_.block.bytes = std::min(reader_.block.bytes, Run::bytes_in(slot->label));
    }
    const Piece piece(run, reader_.chunk);
    const uint64_t total = reader_.block.bytes;
    const int64_t offset = piece.offset();
    const size_t bytes = piece.bytes(total);
    const auto [progress, from] = run.ring.try_receive(reader_.peer, position, bytes, piece.label(total));
    if (progress != COLLTOOL_DONE) return progress;
    if constexpr (reduces(C)) {
      std::byte* to = piece.result_at(offset);
      if (has_operand_ && run.recv() == nullptr)
        run.call().packer->pack(run.call().packer, 1, offset, to, bytes);
      const std::byte* so_far =
          has_operand_ ? to : piece.input_at(send_block<C>(run, run.rank).offset + offset, bytes);
      reader_.peer < run.rank ? run.reduce(to, from, so_far, bytes) : run.reduce(to, so_far, from, bytes);
      piece.deliver(offset, bytes);
    } else {
      piece.into_result(reader_.block.offset + offset, from, bytes);
    }
    ++reader_.chunk;
    if (piece.is_last(total)) {
      has_operand_ = true;
      ++reader_.step;
      seek_reader<C>(run);
    } else {
      run.ring.acknowledge(position + 1);
    }
    return COLLTOOL_DONE;
  }

  template <colltool_collective C>
  bool copy_own(Run& run) {
    if (own_copied_ == own_bytes_) return false;
    const size_t bytes = std::min(run.chunk_bytes, own_bytes_ - own_copied_);
    const auto offset = static_cast<int64_t>(own_copied_);
    Piece(run, 0).copy_own(recv_block<C>(run, run.rank).offset + offset,
                           send_block<C>(run, run.rank).offset + offset, bytes);
    own_copied_ += bytes;
    return true;
  }

  Position step_positions_ = 0;
  Cursor writer_, reader_;
  uint64_t own_bytes_ = 0;
  uint64_t own_copied_ = 0;
  bool zigzags_ = false;
  bool is_in_place_ = false;
  bool has_operand_ = false;  // whether the result holds anything yet
};

using Exchange = ExchangeOf<Chunk>;
using ShortExchange = ExchangeOf<Whole>;

}  // namespace shm
