// Compares contenders on one case. They take turns in short rounds, so that all meet the same changes in
// clock rate, placement and load. Collective; the first contender is the host MPI.
#pragma once

#include "bench/results.hpp"
#include "bench/trial.hpp"

namespace colltool::bench {

// A row for each contender but the host.
std::vector<LatencyRow> measure_latency(Stage& stage, Trial& trial, const std::vector<Contender>& contenders,
                                        double seconds);

struct WorkOrder {
  WorkKind kind = WorkKind::sleep;
  double seconds = 0;  // 0: twice the host MPI's communication alone
  int tests = 0;
};

// A row for each contender, all with the same work.
std::vector<OverlapRow> measure_overlap(Stage& stage, Trial& trial, const std::vector<Contender>& contenders,
                                        const WorkOrder& order, double seconds);

}  // namespace colltool::bench
