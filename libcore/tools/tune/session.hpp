// A whole run of tune.
#pragma once

#include "bench/suite.hpp"
#include "tune/outcome.hpp"

namespace colltool::tune {

struct Order {
  std::string output;
  std::string report;              // tune only what this file shows, unless it is ""
  std::vector<bench::Call> calls;  // one for a collective; none: all
  std::vector<int> rank_counts;    // none: all ranks, or those of the report
  Range bytes;
  double seconds = 60;
};

// Collective. Only rank 0 touches files, and only its outcome is complete. Throws SharedError.
Outcome run(const Order& order, bench::Stage& world, const bench::Progress& progress);

}  // namespace colltool::tune
