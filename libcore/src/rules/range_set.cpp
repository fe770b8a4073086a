#include "rules/range_set.hpp"

namespace colltool::rules {

RangeSet::Ends::const_iterator RangeSet::first_reaching(uint64_t value) const {
  const auto after = max_by_min_.upper_bound(value);
  return after != max_by_min_.begin() && std::prev(after)->second >= value ? std::prev(after) : after;
}

std::vector<Range> RangeSet::missing(const Range& range) const {
  std::vector<Range> parts;
  if (range.empty()) return parts;
  uint64_t next = range.min;
  for (auto held = first_reaching(next); held != max_by_min_.end() && held->first <= range.max; ++held) {
    if (held->first > next) parts.push_back({next, held->first - 1});
    if (held->second >= range.max) return parts;
    next = held->second + 1;
  }
  parts.push_back({next, range.max});
  return parts;
}

void RangeSet::add(Range range) {
  if (range.empty()) return;
  auto held = first_reaching(range.min == 0 ? 0 : range.min - 1);
  while (held != max_by_min_.end() && (held->first == 0 || held->first - 1 <= range.max)) {
    range = {std::min(range.min, held->first), std::max(range.max, held->second)};
    held = max_by_min_.erase(held);
  }
  max_by_min_.emplace_hint(held, range.min, range.max);
}

}  // namespace colltool::rules
