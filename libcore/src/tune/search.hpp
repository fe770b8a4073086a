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
  uint64_t largest_size = 4 << 20;  // to measure; its choice also holds above. 0 if rules see no size
  int ranks = 2;

  // Ascending: a size in every factor of 4, and one in each span of the current choices.
  std::vector<uint64_t> sizes() const;
  // Proportional to the time that the search deserves.
  double effort() const;
};

struct Solution {
  Spans spans;                  // for all of the problem's bytes
  std::vector<uint64_t> sizes;  // those that there was time to measure; the others keep their choice
};

Solution search(const Problem& problem, const Measure& measure, double seconds);

}  // namespace colltool::tune
