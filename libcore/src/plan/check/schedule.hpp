// Checks for schedules that users write: rounds of steps, with barriers between them.
#pragma once

#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace colltool::plan {

// One call of the schedule builder; a barrier is a fence. It is plain data, so that ranks can exchange it.
struct ScheduleStep {
  StepKind kind = StepKind::fence;
  int32_t peer = -1;  // -1 too for a message to or from nobody
  uint64_t bytes = 0;
  int64_t to = 0, from = 0, right = 0;  // addresses; 0 if unused, or if the data has gaps
};

// Takes each rank's steps. Throws Fault if steps of one round conflict, if messages do not match, or if ranks
// wait for one another.
void check_schedules(const std::vector<std::span<const ScheduleStep>>& schedules);

}  // namespace colltool::plan
