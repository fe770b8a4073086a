#include "plan/check/schedule.hpp"

#include "plan/assembler.hpp"
#include "plan/check/trace.hpp"

namespace colltool::plan {
namespace {

// Nothing but its barriers orders the steps. Data with gaps is put in the send buffer, which has no hazards.
Program program_of(std::span<const ScheduleStep> schedule) {
  const auto place = [](int64_t address) {
    return colltool_place{address != 0 ? COLLTOOL_RECV_BUFFER : COLLTOOL_SEND_BUFFER, address};
  };
  Program program{.has_places = false};
  Sequencer steps;
  for (uint32_t index = 0; index < schedule.size(); ++index) {
    const ScheduleStep& step = schedule[index];
    const bool is_local = step.kind == StepKind::copy || step.kind == StepKind::reduce;
    if (step.kind == StepKind::fence) {
      steps.fence();
      program.round_starts.push_back(static_cast<uint32_t>(steps.plan().steps.size()));
    }
    if (!is_local && step.peer < 0) continue;
    steps.append({step.kind, step.peer, place(step.to), place(step.from), place(step.right), step.bytes}, {});
    program.origins.resize(steps.plan().steps.size(), {index, 0});
  }
  program.plan = steps.finish();
  return program;
}

}  // namespace

void check_schedules(const std::vector<std::span<const ScheduleStep>>& schedules) {
  Programs programs;
  for (int rank = 0; rank < static_cast<int>(schedules.size()); ++rank) {
    check_hazards(programs.emplace_back(program_of(schedules[rank])), rank);
  }
  simulate(programs);
}

}  // namespace colltool::plan
