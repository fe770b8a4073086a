#include "plan/access_log.hpp"

namespace colltool::plan {

void AccessLog::record(uint32_t step, const Region& region, std::vector<uint32_t>& conflicts) {
  if (region.place.buffer == COLLTOOL_SEND_BUFFER) return;  // Nothing writes there.
  const auto follow = [&](uint32_t other) {
    if (other != none && other != step) conflicts.push_back(other);
  };
  IntervalMap<Use>& buffer = buffers_[region.place.buffer];
  int pieces = 0;
  buffer.visit(region.place.offset, region.end(), [&](int64_t, int64_t, Use& use) {
    ++pieces;
    if (!region.writes || use.readers == none) follow(use.writer);
    if (region.writes) {
      for (uint32_t at = use.readers; at != none; at = readers_[at].next) follow(readers_[at].step);
      use = {step, none};
    } else {
      readers_.push_back({step, use.readers});
      use.readers = static_cast<uint32_t>(readers_.size() - 1);
    }
  });
  if (region.writes && pieces > 1) buffer.assign(region.place.offset, region.end(), {step, none});
}

void AccessLog::clear() {
  for (IntervalMap<Use>& buffer : buffers_) buffer.clear();
  readers_.clear();
}

}  // namespace colltool::plan
