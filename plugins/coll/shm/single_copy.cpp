#include "single_copy.hpp"

namespace shm {
namespace {

template <typename Value>
bool try_post(Run& run, Stamp stamp, const Value& value) {
  std::byte* slot = run.ring.try_claim(stamp, sizeof value);
  if (slot == nullptr) return false;
  std::memcpy(slot, &value, sizeof value);
  run.ring.publish(stamp, sizeof value, run.call().bytes, every_rank);
  return true;
}

template <typename Value>
Value posted(const Slot& slot) {
  Value value;
  std::memcpy(&value, slot.line_payload.data(), sizeof value);
  return value;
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

colltool_progress SingleCopy::start(Run& run) {
  first_ = run.ring.take_stamps(2);
  stage_ = Stage::post_addresses;
  step_ = error_ = 0;
  copied_ = 0;
  return advance(run);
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
    const Slot* slot = run.ring.arrived(peer, first_);
    if (slot == nullptr) return COLLTOOL_WAITING;
    if (slot->message_bytes != call.bytes) return COLLTOOL_FAILED;
    const auto theirs = posted<Addresses>(*slot);
    if (peer == run.rank) {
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

colltool_progress SingleCopy::collect_outcomes(Run& run) {
  for (; step_ < run.ranks; ++step_) {
    const Slot* slot = run.ring.arrived(step_, first_ + 1);
    if (slot == nullptr) return COLLTOOL_WAITING;
    if (error_ == 0) error_ = posted<int>(*slot);
  }
  run.ring.acknowledge(first_ + 2);
  run.ring.note_all_reached(first_);
  refusal_ = error_;
  return COLLTOOL_DONE;
}

colltool_progress SingleCopy::advance(Run& run) {
  const colltool_call& call = run.call();
  switch (stage_) {
    case Stage::post_addresses: {
      Addresses own{reinterpret_cast<uintptr_t>(run.send()), reinterpret_cast<uintptr_t>(run.recv())};
      if (call.collective == COLLTOOL_BCAST) own.send = own.recv;
      if (call.collective == COLLTOOL_ALLGATHER && call.in_place != 0)
        own.send = own.recv + run.rank * call.bytes;
      if (!try_post(run, first_, own)) return COLLTOOL_WAITING;
      stage_ = Stage::transfer;
      return COLLTOOL_MOVED;
    }
    case Stage::transfer:
      if (const colltool_progress progress = transfer(run); progress != COLLTOOL_DONE) return progress;
      stage_ = Stage::post_outcome;
      [[fallthrough]];
    case Stage::post_outcome:
      if (!try_post(run, first_ + 1, error_)) return COLLTOOL_WAITING;
      stage_ = Stage::collect_outcomes;
      step_ = 0;
      return COLLTOOL_MOVED;
    case Stage::collect_outcomes: break;
  }
  return collect_outcomes(run);
}

}  // namespace shm
