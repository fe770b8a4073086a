#include "sliced.hpp"

namespace shm {
namespace {

// Whole elements, and whole cache lines where the elements allow; late ranks may get nothing.
colltool_block slice_of(const Run& run, uint64_t chunk, int owner) {
  constexpr uint64_t line_bytes = 64;
  const uint64_t element = run.call().element_bytes;
  const uint64_t unit = line_bytes % element == 0 ? line_bytes : element;
  const uint64_t bytes = run.bytes_of_chunk(chunk, run.call().bytes);
  const uint64_t width = ((bytes - 1) / (unit * run.ranks) + 1) * unit;
  const uint64_t offset = std::min(bytes, owner * width);
  return {static_cast<int64_t>(offset), std::min(width, bytes - offset)};
}

}  // namespace

colltool_progress Sliced::post(Run& run, uint64_t chunk) {
  const size_t bytes = run.bytes_of_chunk(chunk, run.call().bytes);
  const Ring::Claim claim = run.ring.try_claim(operand_position(chunk), bytes);
  if (claim.slot == nullptr) return COLLTOOL_WAITING;
  const auto offset = static_cast<int64_t>(chunk * run.chunk_bytes);
  const bool from_recv = run.call().in_place != 0;
  const colltool_block own = slice_of(run, chunk, run.rank);  // Nobody else reads this part.
  const int64_t after = own.offset + static_cast<int64_t>(own.bytes);
  run.into_slot(claim.payload, from_recv, offset, own.offset);
  run.into_slot(claim.payload + after, from_recv, offset + after, bytes - after);
  run.ring.publish(claim, run.label_of(run.call().bytes), every_rank);
  return COLLTOOL_DONE;
}

colltool_progress Sliced::reduce(Run& run, uint64_t chunk) {
  const colltool_block own = slice_of(run, chunk, run.rank);
  if (own.bytes == 0) return COLLTOOL_DONE;
  const Ring::Claim claim = run.ring.try_claim(slice_position(chunk), own.bytes);
  if (claim.slot == nullptr) return COLLTOOL_WAITING;
  const uint64_t label = run.label_of(run.call().bytes);
  const int64_t offset = static_cast<int64_t>(chunk * run.chunk_bytes) + own.offset;
  std::byte* to = wants_result_ ? run.result_at(offset) : claim.payload;
  const colltool_progress progress = reduction_.advance(
      run, run.ranks, operand_position(chunk), label, run.bytes_of_chunk(chunk, run.call().bytes), own.offset,
      own.bytes, run.input_at(offset, own.bytes), to);
  if (progress != COLLTOOL_DONE) return progress;
  if (wants_result_) run.deliver(offset, own.bytes);
  if (wants_result_ && run.call().collective == COLLTOOL_REDUCE) return progress;
  if (wants_result_) run.copier.into_slot(claim.payload, to, own.bytes);
  run.ring.publish(claim, label, every_rank);
  return progress;
}

colltool_progress Sliced::collect(Run& run, uint64_t chunk) {
  const uint64_t label = run.label_of(run.call().bytes);
  for (; next_owner_ < run.ranks; ++next_owner_) {
    const colltool_block slice = slice_of(run, chunk, next_owner_);
    if (next_owner_ == run.rank || slice.bytes == 0) continue;
    const Ring::Arrival arrival =
        run.ring.try_receive(next_owner_, slice_position(chunk), slice.bytes, label);
    if (arrival.progress != COLLTOOL_DONE) return arrival.progress;
    run.into_result(static_cast<int64_t>(chunk * run.chunk_bytes) + slice.offset, arrival.payload,
                    slice.bytes);
  }
  next_owner_ = 0;
  return COLLTOOL_DONE;
}

colltool_progress Sliced::advance_round(Run& run) {
  const auto has_chunk = [&](uint64_t behind) { return round_ >= behind && round_ - behind < chunks_; };
  const Stage entered_at = stage_;
  const auto stalled = [&](colltool_progress progress) {
    return progress == COLLTOOL_WAITING && stage_ != entered_at ? COLLTOOL_MOVED : progress;
  };
  if (stage_ == Stage::post) {
    if (has_chunk(0) && post(run, round_) != COLLTOOL_DONE) return COLLTOOL_WAITING;
    stage_ = Stage::reduce;
  }
  if (stage_ == Stage::reduce) {
    if (const auto progress = has_chunk(lag) ? reduce(run, round_ - lag) : COLLTOOL_DONE;
        progress != COLLTOOL_DONE)
      return stalled(progress);
    stage_ = Stage::collect;
  }
  if (wants_result_ && has_chunk(2 * lag)) {
    if (const auto progress = collect(run, round_ - 2 * lag); progress != COLLTOOL_DONE)
      return stalled(progress);
  }
  if (round_ >= lag) run.ring.acknowledge(operand_position(round_ - lag + 1));
  stage_ = Stage::post;
  return ++round_ == chunks_ + 2 * lag ? COLLTOOL_DONE : COLLTOOL_MOVED;
}

}  // namespace shm
