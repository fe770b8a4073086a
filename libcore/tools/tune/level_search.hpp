// The search and the closing measurement for one level's collective. It knows nothing of MPI or clocks.
#pragma once

#include "selection/policy.hpp"
#include "tune/level_plan.hpp"

namespace colltool::tune {

using SharedPolicy = std::shared_ptr<const selection::Policy>;

// Times the carrier's algorithm at `bytes`, as Stopwatch does, under each of the policies in turn.
using MeasureCarrier = std::function<Round(const Carrier&, uint64_t bytes, const std::vector<SharedPolicy>&,
                                           double seconds_each)>;

// Fills in the task's solution, and adds to the outcome. `base` has the task's current choices, and decides
// for the carriers' other steps.
void tune_level(LevelTask& task, const SharedPolicy& base, const MeasureCarrier& measure, double seconds,
                Outcome& outcome);

}  // namespace colltool::tune
