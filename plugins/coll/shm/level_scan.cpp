#include "level_scan.hpp"

#include "levels.hpp"

namespace shm {

void LevelScan::configure(const Groups& groups, uint64_t chunk_bytes) {
  wanted_chunk_bytes_ = chunk_bytes;
  if (std::exchange(groups_, &groups) == &groups) return;
  elders_.clear();
  first_child_ = 0;
  readers_ = {};
  for (int stage = groups.stages() - 1; stage >= 0; --stage) {
    const Groups::Group& group = groups.own(stage);
    const int self = groups.own_member(stage);
    for (int index = 0; index < self; ++index) elders_.push_back(groups.member(stage, group, index).end - 1);
    const int end = groups.member(stage, group, self).end;
    if (end == group.end) continue;
    // The lowest such stage is the one in which this rank is the last of its member.
    first_child_ = elders_.size();
    readers_ = std::span(groups.ranks_from(end), group.end - end);
  }
}

void LevelScan::begin(Run& run) {
  const uint64_t bytes = run.call().bytes;
  run.cut_into(wanted_chunk_bytes_ != 0 ? wanted_chunk_bytes_
                                        : level_chunk_bytes(bytes, false, run.team.oversubscribed != 0));
  chunks_ = run.chunks_in(bytes);
  total_ = {readers_.empty() ? chunks_ : 0, first_child_};
  prefix_ = {};
}

colltool_progress LevelScan::fold_elders(Run& run, Fold& fold, std::byte* room) {
  const size_t bytes = run.bytes_of_chunk(fold.chunk, run.call().bytes);
  for (; fold.next < elders_.size(); ++fold.next) {
    const auto [progress, total] = run.ring.try_receive(elders_[fold.next], level_positions + fold.chunk,
                                                        bytes, run.label_of(run.call().bytes));
    if (progress != COLLTOOL_DONE) return progress;
    if (fold.so_far != nullptr) run.reduce(room, fold.so_far, total, bytes);
    fold.so_far = fold.so_far != nullptr ? room : total;
  }
  return COLLTOOL_DONE;
}

colltool_progress LevelScan::post_total(Run& run) {
  const auto offset = static_cast<int64_t>(total_.chunk * run.chunk_bytes);
  const Ring::Claim claim =
      run.ring.try_claim(level_positions + total_.chunk, run.bytes_of_chunk(total_.chunk, run.call().bytes));
  if (claim.slot == nullptr) return COLLTOOL_WAITING;
  if (const colltool_progress progress = fold_elders(run, total_, claim.payload); progress != COLLTOOL_DONE)
    return progress;
  if (total_.so_far != nullptr) {
    run.reduce(claim.payload, total_.so_far, run.input_at(offset, claim.bytes), claim.bytes);
  } else {
    run.into_slot(claim.payload, run.call().in_place != 0, offset, claim.bytes);
  }
  run.ring.publish(claim, run.label_of(run.call().bytes), readers_);
  total_ = {total_.chunk + 1, first_child_};
  return COLLTOOL_DONE;
}

colltool_progress LevelScan::make_prefix(Run& run) {
  const auto offset = static_cast<int64_t>(prefix_.chunk * run.chunk_bytes);
  const size_t bytes = run.bytes_of_chunk(prefix_.chunk, run.call().bytes);
  const bool adds_own = run.call().collective == COLLTOOL_SCAN;
  std::byte* result = adds_own || !elders_.empty() ? run.result_at(offset) : nullptr;
  if (const colltool_progress progress =
          fold_elders(run, prefix_, adds_own ? run.partial_result(result) : result);
      progress != COLLTOOL_DONE) {
    return progress;
  }
  const std::byte* value = prefix_.so_far;
  if (adds_own && value != nullptr) run.reduce(result, value, run.input_at(offset, bytes), bytes);
  if (adds_own) value = value != nullptr ? result : run.input_at(offset, bytes);
  if (value != nullptr) value == result ? run.deliver(offset, bytes) : run.into_result(offset, value, bytes);
  prefix_ = {prefix_.chunk + 1};
  run.ring.acknowledge(level_positions + prefix_.chunk);
  return COLLTOOL_DONE;
}

colltool_progress LevelScan::advance_chunks(Run& run) {
  const colltool_progress posting = total_.chunk < chunks_ ? post_total(run) : COLLTOOL_WAITING;
  // A result may take the place of this rank's input, which its total needs first.
  const colltool_progress reading = prefix_.chunk < total_.chunk ? make_prefix(run) : COLLTOOL_WAITING;
  if (posting == COLLTOOL_FAILED || reading == COLLTOOL_FAILED) return COLLTOOL_FAILED;
  if (prefix_.chunk == chunks_) return COLLTOOL_DONE;
  return posting == COLLTOOL_DONE || reading == COLLTOOL_DONE ? COLLTOOL_MOVED : COLLTOOL_WAITING;
}

}  // namespace shm
