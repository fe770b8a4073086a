#include "plan/check/program.hpp"

#include <fmt/format.h>

#include "plan/assembler.hpp"
#include "plan/check/fault.hpp"
#include "plan/describe.hpp"

namespace colltool::plan {
namespace {

Step step_in_segment(const Plan& plan, Step step, uint64_t segment) {
  step.bytes = plan.bytes_in_segment(step, segment);
  if (segment > 0 && step.bytes == 0) step.kind = StepKind::fence;
  for (colltool_place* place : {&step.to, &step.from, &step.right})
    place->offset = plan.offset_in_segment(*place, segment);
  return step;
}

// Answers whether one step waits for another, by a search among the steps between them.
class Reach {
 public:
  explicit Reach(const Plan& plan) : plan_(plan), seen_(plan.steps.size()) {}

  bool leads(uint32_t from, uint32_t to) {
    ++search_;
    bool found = false;
    for (open_.assign(1, from); !found && !open_.empty();) {
      const uint32_t step = open_.back();
      open_.pop_back();
      for_successors(plan_, step, [&](uint32_t next) {
        found |= next == to;
        if (next < to && std::exchange(seen_[next], search_) != search_) open_.push_back(next);
      });
    }
    return found;
  }

 private:
  const Plan& plan_;
  std::vector<uint32_t> seen_, open_;
  uint32_t search_ = 0;
};

}  // namespace

std::string Program::name(uint32_t step) const {
  const Origin from = origin(step);
  const std::string segment = from.segment == 0 ? "" : fmt::format(" of segment {}", from.segment);
  return fmt::format("step {}{} ({})", from.step, segment,
                     has_places ? describe(plan, plan.steps[step]) : describe_briefly(plan.steps[step]));
}

Program unroll(Plan plan) {
  if (plan.segments == 1) return {std::move(plan)};
  Program program;
  Assembler flat;
  for (size_t i = 0; i < plan.streams.size(); ++i) flat.add_stream();
  // Each segment has the plan's steps, and then a fence that marks its end.
  const auto count = static_cast<uint32_t>(plan.steps.size());
  for (uint32_t segment = 0; segment < plan.segments; ++segment) {
    const uint32_t first = segment * (count + 1);
    for (uint32_t i = 0; i <= count; ++i) {
      flat.add(i < count ? step_in_segment(plan, plan.steps[i], segment) : Step{StepKind::fence});
      program.origins.push_back({i, segment});
    }
    for (uint32_t i = 0; i < count; ++i) {
      for_successors(plan, i, [&](uint32_t next) { flat.depend(first + i, first + next); });
      if (plan.steps[i].successor_count == 0) flat.depend(first + i, first + count);
      if (plan.steps[i].dependencies == 0 && segment >= plan.window) {
        flat.depend((segment - plan.window) * (count + 1) + count, first + i);
      }
    }
  }
  program.plan = flat.finish();
  program.plan.groups = std::move(plan.groups);
  program.plan.subgroup_calls = std::move(plan.subgroup_calls);
  program.plan.scratch_bytes = plan.scratch_bytes;
  program.plan.segment_scratch_bytes = plan.segment_scratch_bytes * plan.window;
  return program;
}

void check_hazards(const Program& program, int rank) {
  AccessLog log;
  Reach reach(program.plan);
  std::vector<Region> regions;
  std::vector<uint32_t> conflicts;
  for (uint32_t step = 0; step < program.plan.steps.size(); ++step) {
    if (std::binary_search(program.round_starts.begin(), program.round_starts.end(), step)) log.clear();
    list_regions(program.plan, program.plan.steps[step], regions);
    conflicts.clear();
    for (const Region& region : regions) log.record(step, region, conflicts);
    for (uint32_t earlier : conflicts) {
      if (reach.leads(earlier, step)) continue;
      throw Fault("hazard", fmt::format("rank {}: {} touches the same bytes as {}, but does not wait for it",
                                        rank, program.name(step), program.name(earlier)));
    }
  }
}

void StepBudget::spend(const Plan& plan) {
  constexpr uint64_t most_steps = 12'000'000;
  spent_ += (plan.steps.size() + 1) * std::min(plan.segments, most_steps);
  if (spent_ <= most_steps) return;
  throw TooLarge(fmt::format(
      "the plans have more than {} steps over all ranks and segments, which is too many to verify",
      most_steps));
}

}  // namespace colltool::plan
