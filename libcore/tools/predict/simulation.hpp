// Times a workload. Each rank has one processor, which does one thing at a time, and all start together.
#pragma once

#include <cmath>

#include "predict/cluster.hpp"
#include "predict/workload.hpp"

namespace colltool::predict {

// When a task had its rank's processor. For a receive, that is after its message has come.
struct Span {
  double start = 0, end = 0;
};

// The seconds until the last rank is done, or infinity once that is known to be more than `deadline`. Gives
// `spans` one for each task, unless it is null. Throws Error if the ranks wait for one another.
double simulate(const Workload& workload, const Cluster& cluster, Network& network,
                double deadline = INFINITY, std::vector<Span>* spans = nullptr);

}  // namespace colltool::predict
