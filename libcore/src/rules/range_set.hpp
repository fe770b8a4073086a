#pragma once

#include <map>

#include "rules/model.hpp"

namespace colltool::rules {

// A union of ranges.
class RangeSet {
 public:
  // The parts of `range` that are outside the set, ascending.
  std::vector<Range> missing(const Range& range) const;
  void add(Range range);

 private:
  using Ends = std::map<uint64_t, uint64_t>;
  Ends::const_iterator first_reaching(uint64_t value) const;

  Ends max_by_min_;  // No two touch.
};

}  // namespace colltool::rules
