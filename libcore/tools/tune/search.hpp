// The search for one collective's best choices over a range of sizes. It knows nothing of MPI or clocks.
#pragma once

#include "tune/contest.hpp"
#include "tune/entrant.hpp"

namespace colltool::tune {

struct Problem {
  std::vector<Entrant> entrants;
  Spans current;   // what to beat
  Spans defaults;  // preferred to an equally fast choice
  Range bytes;
  uint64_t largest_size = 4 << 20;  // to measure; 0 if rules see no size
  int ranks = 2;
  std::vector<uint64_t> only_sizes;  // ascending: all that can be measured; none: any

  // Null if its algorithm does not compete.
  const Entrant* entrant_of(const Choice& choice) const;
  bool has_levels(const Choice& choice) const;

  // Ascending: a size in every factor of 4, and one in each span of the current choices.
  std::vector<uint64_t> sizes() const;
  // One that can be measured, about midway on a logarithmic scale. It may lie outside if there is none.
  uint64_t size_between(uint64_t low, uint64_t high) const;
  // The size that a measured one stands for: another only if all of `bytes` is too large to measure.
  uint64_t ruled_size(uint64_t measured) const { return std::max(measured, bytes.min); }
  // Proportional to the time that the search deserves.
  double effort() const;
};

struct Solution {
  Spans spans;                  // for the problem's bytes, as far up as the measurements tell
  std::vector<uint64_t> sizes;  // those that there was time to measure
};

Solution search(const Problem& problem, const Measure& measure, double seconds);

}  // namespace colltool::tune
