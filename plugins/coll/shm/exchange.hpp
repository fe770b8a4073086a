// Exchange: in each step a rank writes one block, chunk by chunk, for one reader. Serves the gather,
// scatter, alltoall and reduce_scatter families. A rank does work only for its own blocks, and needs to
// know no other rank's sizes.
#pragma once

#include "run.hpp"

namespace shm {

class Exchange {
 public:
  template <colltool_collective C>
  colltool_progress start(Run& run) {
    const colltool_call& call = run.call();
    zigzags_ = reduces(C) && call.commutative == 0;
    const int steps = zigzags_ ? 2 * (run.ranks - 1) : run.ranks - 1;
    step_stamps_ = is_regular(C) ? run.chunks_in(call.bytes) : stamps_of_any_block;
    first_ = run.ring.take_stamps(steps * step_stamps_);
    end_ = first_ + steps * step_stamps_;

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
        gathers(C) || scatters(C) ? run.rank == call.root && call.in_place == 0 : !reduces(C);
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
          run.ring.note_all_reached(first_);
        return COLLTOOL_DONE;
      }
      if (is_idle && !filled) break;
      moved = true;
    }
    return moved ? COLLTOOL_MOVED : COLLTOOL_WAITING;
  }

 private:
  // Odd, so that the steps of short blocks take different slots. With 1 KiB chunks it covers 1 TiB.
  static constexpr uint64_t stamps_of_any_block = (uint64_t{1} << 30) + 1;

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
  int peer_at(const Run& run, int step, int direction) const {
    const int peer = run.rank + direction * (!zigzags_       ? step + 1
                                             : step % 2 == 0 ? step / 2 + 1
                                                             : -(step / 2 + 1));
    if (peer >= 0 && peer < run.ranks) return peer;
    return zigzags_ ? -1 : peer - direction * run.ranks;
  }

  template <colltool_collective C>
  void seek_writer(const Run& run) {
    for (writer_.chunk = 0; !writer_.is_done(); ++writer_.step) {
      writer_.peer = peer_at(run, writer_.step, 1);
      writer_.block = writer_.peer >= 0 ? send_block<C>(run, writer_.peer) : colltool_block{};
      if (writer_.block.bytes != 0) return;
    }
  }

  template <colltool_collective C>
  void seek_reader(Run& run) {
    for (reader_.chunk = 0; !reader_.is_done(); ++reader_.step) {
      reader_.peer = peer_at(run, reader_.step, -1);
      reader_.block = reader_.peer >= 0 ? recv_block<C>(run, reader_.peer) : colltool_block{};
      if (reader_.block.bytes != 0) return;
    }
    run.ring.acknowledge(end_);
  }

  Stamp stamp_at(const Cursor& cursor) const { return first_ + cursor.step * step_stamps_ + cursor.chunk; }

  template <colltool_collective C>
  bool try_write(Run& run) {
    const uint64_t offset = writer_.chunk * run.chunk_bytes;
    const size_t bytes = run.bytes_of_chunk(writer_.chunk, writer_.block.bytes);
    std::byte* slot = run.ring.try_claim(stamp_at(writer_), bytes);
    if (slot == nullptr) return false;
    run.copier.into_slot(slot, run.send() + writer_.block.offset + offset, bytes);
    run.ring.publish(stamp_at(writer_), bytes, writer_.block.bytes, writer_.peer);
    ++writer_.chunk;
    if (offset + bytes == writer_.block.bytes) {
      ++writer_.step;
      seek_writer<C>(run);
    }
    return true;
  }

  template <colltool_collective C>
  colltool_progress try_read(Run& run) {
    const Stamp stamp = stamp_at(reader_);
    const Slot* slot = run.ring.arrived(reader_.peer, stamp);
    if (slot == nullptr) return COLLTOOL_WAITING;
    if (slot->message_bytes != reader_.block.bytes) {
      // Programs do offer more room than is sent, against the standard, and MPI libraries let them.
      if (is_regular(C) || reduces(C) || slot->message_bytes > reader_.block.bytes) return COLLTOOL_FAILED;
      reader_.block.bytes = slot->message_bytes;
    }
    const uint64_t offset = reader_.chunk * run.chunk_bytes;
    const size_t bytes = run.bytes_of_chunk(reader_.chunk, reader_.block.bytes);
    const std::byte* from = run.ring.payload(reader_.peer, stamp, bytes);
    std::byte* to = run.recv() + reader_.block.offset + offset;
    if constexpr (reduces(C)) {
      const std::byte* so_far = has_operand_ ? to : run.send() + send_block<C>(run, run.rank).offset + offset;
      reader_.peer < run.rank ? run.reduce(to, from, so_far, bytes) : run.reduce(to, so_far, from, bytes);
    } else {
      run.copier.into_result(to, from, bytes);
    }
    run.ring.acknowledge(stamp + 1);
    ++reader_.chunk;
    if (offset + bytes == reader_.block.bytes) {
      has_operand_ = true;
      ++reader_.step;
      seek_reader<C>(run);
    }
    return COLLTOOL_DONE;
  }

  template <colltool_collective C>
  bool copy_own(Run& run) {
    if (own_copied_ == own_bytes_) return false;
    const size_t bytes = std::min(run.chunk_bytes, own_bytes_ - own_copied_);
    run.copier.into_result(run.recv() + recv_block<C>(run, run.rank).offset + own_copied_,
                           run.send() + send_block<C>(run, run.rank).offset + own_copied_, bytes);
    own_copied_ += bytes;
    return true;
  }

  Stamp first_ = 0;
  Stamp end_ = 0;
  uint64_t step_stamps_ = 0;
  Cursor writer_, reader_;
  uint64_t own_bytes_ = 0;
  uint64_t own_copied_ = 0;
  bool zigzags_ = false;
  bool has_operand_ = false;  // whether the result holds anything yet
};

}  // namespace shm
