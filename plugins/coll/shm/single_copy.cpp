#include "single_copy.hpp"

namespace shm {
namespace {

constexpr Position addresses_position = upper_positions;
constexpr Position outcome_position = upper_positions + 1;

// An outcome that is no errno value.
constexpr int has_gaps = -1;

bool needs_data_of(const Run& run, int peer) {
  const colltool_call& call = run.call();
  if (call.collective == COLLTOOL_BCAST || call.collective == COLLTOOL_SCATTER) return peer == call.root;
  return call.collective != COLLTOOL_GATHER || run.rank == call.root;
}

}  // namespace

SingleCopy::Transfer SingleCopy::transfer_with(const Run& run, int peer) {
  const colltool_call& call = run.call();
  const uint64_t bytes = call.bytes;
  const uint64_t own_block = run.rank * bytes;
  const bool is_self = peer == run.rank;
  if (is_self && call.in_place != 0) return {};
  switch (call.collective) {
    case COLLTOOL_BCAST: {  // The root, which has nothing else to do, writes a share for everyone.
      constexpr uint64_t page_bytes = 4096;
      const uint64_t share = bytes / run.ranks / page_bytes * page_bytes;
      if (is_self) return {};
      if (run.rank == call.root) return {true, 0, 0, share};
      return {false, share, share, peer == call.root ? bytes - share : 0};
    }
    case COLLTOOL_GATHER: return {true, 0, own_block, peer == call.root ? bytes : 0};
    case COLLTOOL_SCATTER: return {false, own_block, 0, peer == call.root ? bytes : 0};
    case COLLTOOL_ALLGATHER: return {false, 0, peer * bytes, bytes};
    default: return {false, own_block, peer * bytes, bytes};
  }
}

void SingleCopy::restart() {
  has_stranger_ = lacks_data_ = false;
  stage_ = Stage::post_addresses;
  step_ = error_ = 0;
  copied_ = 0;
}

colltool_progress SingleCopy::transfer(Run& run) {
  constexpr uint64_t most_bytes_at_once = 1 << 20;
  const colltool_call& call = run.call();
  for (; step_ < run.ranks && error_ == 0; ++step_, copied_ = 0) {
    const int peer = (run.rank + step_) % run.ranks;
    const Transfer next = transfer_with(run, peer);
    if (copied_ == next.bytes) continue;
    const uint64_t bytes = std::min(most_bytes_at_once, next.bytes - copied_);
    const uint64_t from = next.from_offset + copied_;
    const uint64_t to = next.to_offset + copied_;
    Addresses theirs{};
    const colltool_progress fetched = try_fetch(run.ring, peer, addresses_position, call.bytes, theirs);
    if (fetched == COLLTOOL_WAITING) return fetched;
    if (fetched == COLLTOOL_FAILED) continue;  // Its outcome will be missing too.
    if (theirs.has_gaps) {
      error_ = has_gaps;
    } else if (peer == run.rank) {
      run.copier.into_result(run.recv() + to, run.send() + from, bytes);
    } else if (next.is_write) {
      const std::byte* source = call.collective == COLLTOOL_BCAST ? run.recv() : run.send();
      error_ = run.team.write_peer(&run.team, peer, theirs.recv + to, source + from, bytes);
    } else {
      error_ = run.team.read_peer(&run.team, peer, run.recv() + to, theirs.send + from, bytes);
    }
    copied_ += bytes;
    return COLLTOOL_MOVED;
  }
  return COLLTOOL_DONE;
}

// Also after a mismatch: a peer of this rank's size may touch its buffers until that peer's outcome is in.
colltool_progress SingleCopy::collect_outcomes(Run& run) {
  for (; step_ < run.ranks; ++step_) {
    int outcome = 0;
    const colltool_progress fetched = try_fetch(run.ring, step_, outcome_position, run.call().bytes, outcome);
    if (fetched == COLLTOOL_WAITING) return fetched;
    has_stranger_ |= fetched == COLLTOOL_FAILED;
    lacks_data_ |= fetched == COLLTOOL_FAILED && needs_data_of(run, step_);
    if (error_ == 0 || outcome > 0) error_ = outcome;
  }
  // A rank of another size would not hear of a refusal, so that waits for the next run to meet it again.
  if (has_stranger_) return lacks_data_ || error_ != 0 ? COLLTOOL_FAILED : COLLTOOL_DONE;
  run.ring.note_all_entered();
  refusal_ = std::max(error_, 0);
  return COLLTOOL_DONE;
}

colltool_progress SingleCopy::advance_stage(Run& run) {
  const colltool_call& call = run.call();
  switch (stage_) {
    case Stage::post_addresses: {
      Addresses own{reinterpret_cast<uintptr_t>(run.send()), reinterpret_cast<uintptr_t>(run.recv()),
                    call.packer != nullptr};
      if (own.has_gaps) error_ = has_gaps;
      if (call.collective == COLLTOOL_BCAST) own.send = own.recv;
      if (call.collective == COLLTOOL_ALLGATHER && call.in_place != 0)
        own.send = own.recv + run.rank * call.bytes;
      if (!try_post(run.ring, addresses_position, call.bytes, own)) return COLLTOOL_WAITING;
      stage_ = Stage::transfer;
      return COLLTOOL_MOVED;
    }
    case Stage::transfer:
      if (const colltool_progress progress = transfer(run); progress != COLLTOOL_DONE) return progress;
      stage_ = Stage::post_outcome;
      [[fallthrough]];
    case Stage::post_outcome:
      if (!try_post(run.ring, outcome_position, call.bytes, error_)) return COLLTOOL_WAITING;
      stage_ = Stage::collect_outcomes;
      step_ = 0;
      return COLLTOOL_MOVED;
    case Stage::collect_outcomes: break;
  }
  return collect_outcomes(run);
}

}  // namespace shm
