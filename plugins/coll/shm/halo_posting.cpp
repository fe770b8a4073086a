#include "halo_posting.hpp"

#include <span>

namespace shm {

void HaloPosting::begin(Run& run) {
  const colltool_neighbors& neighbors = *run.call().neighbors;
  const std::span targets(neighbors.targets, neighbors.target_count);
  own_ = targets.empty() ? colltool_block{} : run.call().send_blocks[0];
  own_chunks_ =
      targets.empty() || targets.back() == run.rank ? 0 : std::max<uint64_t>(run.chunks_in(own_.bytes), 1);
  totals_.resize(neighbors.source_count);
  written_ = read_ = 0;
  chunks_ = 1;
  next_source_ = 0;
}

bool HaloPosting::try_write(Run& run) {
  const Chunk piece(run, written_);
  const Ring::Claim claim = run.ring.try_claim(written_, piece.bytes(own_.bytes));
  if (claim.slot == nullptr) return false;
  if (claim.bytes != 0)
    piece.into_slot(claim.payload, /*from_recv=*/false, own_.offset + piece.offset(), claim.bytes);
  const colltool_neighbors& neighbors = *run.call().neighbors;
  run.ring.publish(claim, piece.label(own_.bytes), std::span(neighbors.targets, neighbors.target_count));
  ++written_;
  return true;
}

colltool_progress HaloPosting::try_read(Run& run) {
  const colltool_neighbors& neighbors = *run.call().neighbors;
  const Chunk piece(run, read_);
  for (; next_source_ < neighbors.source_count; ++next_source_) {
    const int source = neighbors.sources[next_source_];
    const colltool_block block = run.call().recv_blocks[next_source_];
    uint64_t& total = totals_[next_source_];
    if (read_ == 0) {
      const Slot* slot = source != run.rank ? run.ring.arrived(source, 0) : nullptr;
      if (source != run.rank && slot == nullptr) return run.ring.wait_for(source, 0);
      total = slot != nullptr ? Run::bytes_in(slot->label) : own_.bytes;
      // Programs do offer more room than is sent, against the standard, and MPI libraries let them.
      if (total > block.bytes) return COLLTOOL_FAILED;
      chunks_ = std::max(chunks_, run.chunks_in(total));
    }
    if (!piece.is_within(total)) continue;
    const size_t bytes = piece.bytes(total);
    if (source == run.rank) {
      piece.copy_own(block.offset + piece.offset(), own_.offset + piece.offset(), bytes);
      continue;
    }
    const auto [progress, from] = run.ring.try_receive(source, read_, bytes, piece.label(total));
    if (progress != COLLTOOL_DONE) return progress;
    piece.into_result(block.offset + piece.offset(), from, bytes);
  }
  next_source_ = 0;
  ++read_;
  run.ring.acknowledge(read_ == chunks_ ? end_of_run : read_);
  return COLLTOOL_DONE;
}

[[gnu::flatten]] colltool_progress HaloPosting::exchange(Run& run) {
  bool moved = false;
  for (int pass = 0; pass < chunks_per_advance; ++pass) {
    const bool wrote = written_ < own_chunks_ && try_write(run);
    const colltool_progress reading = read_ < chunks_ ? try_read(run) : COLLTOOL_WAITING;
    if (reading == COLLTOOL_FAILED) return reading;
    if (written_ == own_chunks_ && read_ == chunks_) return COLLTOOL_DONE;
    if (!wrote && reading == COLLTOOL_WAITING) break;
    moved = true;
  }
  return moved ? COLLTOOL_MOVED : COLLTOOL_WAITING;
}

}  // namespace shm
