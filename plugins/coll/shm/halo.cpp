#include "halo.hpp"

namespace shm {

// Enters `cursor.edge`: among the targets for direction 1, and among the sources for -1.
void Halo::seek(const Run& run, Cursor& cursor, int direction) const {
  const colltool_neighbors& neighbors = *run.call().neighbors;
  const int32_t* peers = direction > 0 ? neighbors.targets : neighbors.sources;
  cursor.chunk = 0;
  if (cursor.edge == (direction > 0 ? neighbors.target_count : neighbors.source_count)) {
    cursor.position = end_of_run;
  } else if (cursor.edge == own_edges_ || peers[cursor.edge] != peers[cursor.edge - 1]) {
    const int difference = direction * (peers[cursor.edge] - run.rank);
    const Position distance = difference + (difference < 0 ? run.ranks : 0);
    // A grid's distances are often multiples of the number of slots, and should not all start at one slot.
    cursor.position = distance * positions_of_any_block + distance + distance / Ring::bulk_count * 5;
  }
}

bool Halo::begin(Run& run) {
  const colltool_call& call = run.call();
  const colltool_neighbors& neighbors = *call.neighbors;
  own_edges_ = own_copied_ = 0;
  for (; own_edges_ < neighbors.target_count && neighbors.targets[own_edges_] == run.rank; ++own_edges_) {
    if (own_edges_ == neighbors.source_count || neighbors.sources[own_edges_] != run.rank ||
        call.send_blocks[own_edges_].bytes > call.recv_blocks[own_edges_].bytes) {
      return false;
    }
  }
  writer_.edge = reader_.edge = own_edges_;
  seek(run, writer_, 1);
  seek(run, reader_, -1);
  return true;
}

bool Halo::try_write(Run& run) {
  const colltool_block block = run.call().send_blocks[writer_.edge];
  const Chunk piece(run, writer_.chunk);
  const Ring::Claim claim = run.ring.try_claim(writer_.position, piece.bytes(block.bytes));
  if (claim.slot == nullptr) return false;
  if (claim.bytes != 0)
    piece.into_slot(claim.payload, /*from_recv=*/false, block.offset + piece.offset(), claim.bytes);
  run.ring.publish(claim, piece.label(block.bytes), run.call().neighbors->targets[writer_.edge]);
  ++writer_.position;
  ++writer_.chunk;
  if (!piece.is_last(block.bytes)) return true;
  ++writer_.edge;
  seek(run, writer_, 1);
  return true;
}

colltool_progress Halo::try_read(Run& run) {
  const int peer = run.call().neighbors->sources[reader_.edge];
  const colltool_block block = run.call().recv_blocks[reader_.edge];
  const Slot* slot = run.ring.arrived(peer, reader_.position);
  if (slot == nullptr) return run.ring.wait_for(peer, reader_.position);
  // Programs do offer more room than is sent, against the standard, and MPI libraries let them.
  const uint64_t total = std::min(block.bytes, Run::bytes_in(slot->label));
  const Chunk piece(run, reader_.chunk);
  const size_t bytes = piece.bytes(total);
  const auto [progress, from] = run.ring.try_receive(peer, reader_.position, bytes, piece.label(total));
  if (progress != COLLTOOL_DONE) return progress;
  if (bytes != 0) piece.into_result(block.offset + piece.offset(), from, bytes);
  ++reader_.position;
  ++reader_.chunk;
  if (piece.is_last(total)) {
    ++reader_.edge;
    seek(run, reader_, -1);
  }
  run.ring.acknowledge(reader_.position);
  return COLLTOOL_DONE;
}

bool Halo::copy_own(Run& run) {
  if (own_copied_ == own_edges_) return false;
  const colltool_block from = run.call().send_blocks[own_copied_], to = run.call().recv_blocks[own_copied_];
  if (from.bytes != 0) run.copy_own(to.offset, from.offset, from.bytes);
  ++own_copied_;
  return true;
}

[[gnu::flatten]] colltool_progress Halo::exchange(Run& run) {
  constexpr int most_passes = 32;  // so that the short blocks of a whole stencil go out at the start
  bool moved = false;
  for (int pass = 0; pass < most_passes; ++pass) {
    const bool wrote = !writer_.is_done() && try_write(run);
    moved |= wrote;
    // A look at a slot that is not written yet takes its line from the writer, so short blocks all go first.
    if (wrote && writer_.chunk == 0 && !writer_.is_done()) continue;
    const colltool_progress reading = reader_.is_done() ? COLLTOOL_WAITING : try_read(run);
    if (reading == COLLTOOL_FAILED) return reading;
    const bool is_idle = !wrote && reading == COLLTOOL_WAITING && !copy_own(run);
    if (writer_.is_done() && reader_.is_done() && own_copied_ == own_edges_) return COLLTOOL_DONE;
    if (is_idle) break;
    moved = true;
    if (writer_.chunk + reader_.chunk != 0) pass += most_passes / chunks_per_advance;
  }
  return moved ? COLLTOOL_MOVED : COLLTOOL_WAITING;
}

}  // namespace shm
