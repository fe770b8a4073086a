#include "plan/copy_run.hpp"

#include "plan/footprint.hpp"

namespace colltool::plan {
namespace {

constexpr uint32_t least_pieces = 4;  // Any two copies lie at even distances.

}  // namespace

bool CopyRun::extend(const Step& copy) {
  const Step last = run_.piece(run_.pieces - 1);
  const int64_t to_stride = copy.to.offset - last.to.offset,
                from_stride = copy.from.offset - last.from.offset;
  if (copy.bytes != last.bytes || copy.to.buffer != last.to.buffer || copy.from.buffer != last.from.buffer ||
      !std::in_range<int32_t>(to_stride) || !std::in_range<int32_t>(from_stride) ||
      (run_.pieces > 1 && (to_stride != run_.to_stride || from_stride != run_.from_stride)))
    return false;
  run_.to_stride = static_cast<int32_t>(to_stride);
  run_.from_stride = static_cast<int32_t>(from_stride);
  run_.bytes += copy.bytes;
  ++run_.pieces;
  return true;
}

void CopyRun::add(const Step& copy, Sequencer& steps) {
  if (run_.pieces != 0 && extend(copy)) return;
  // The last of a run that came to nothing may be the first of a real one.
  if (run_.pieces > 1 && run_.pieces < least_pieces) {
    const Step last = run_.piece(run_.pieces - 1);
    pass_on(run_.pieces - 1, steps);
    run_ = last;
    if (extend(copy)) return;
  }
  flush(steps);
  run_ = copy;
}

void CopyRun::pass_on(uint32_t pieces, Sequencer& steps) {
  const auto append = [&](const Step& step) {
    list_regions(steps.plan(), step, regions_);
    steps.append(step, regions_);
  };
  if (pieces >= least_pieces) {
    append(run_);
  } else {
    for (uint32_t at = 0; at < pieces; ++at) append(run_.piece(at));
  }
  run_.pieces = 0;
}

}  // namespace colltool::plan
