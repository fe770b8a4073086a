#include "predict/workload.hpp"

#include <fmt/format.h>

#include <tuple>

#include "base/error.hpp"

namespace colltool::predict {

void WorkloadBuilder::add_rank(const plan::Program& program) {
  const plan::Plan& plan = program.plan;
  const int32_t rank = ranks_++;
  std::vector<Workload::Task>& tasks = workload_.tasks;
  const auto first = static_cast<uint32_t>(tasks.size());
  std::vector<uint32_t> last_in_stream(plan.streams.size(), Workload::none);
  for (uint32_t at = 0; at < plan.steps.size(); ++at) {
    const plan::Step& step = plan.steps[at];
    const uint32_t own = first + at;
    tasks.push_back(
        {step.kind, rank, step.bytes, step.dependencies, static_cast<uint32_t>(workload_.successors.size())});
    for_successors(plan, at, [&](uint32_t next) { workload_.successors.push_back(first + next); });
    tasks[own].pieces = step.pieces;
    if (step.kind == StepKind::collective) {
      tasks[own].partner = step.peer;
      if (step.peer >= std::ssize(workload_.meetings)) workload_.meetings.resize(step.peer + 1);
      workload_.meetings[step.peer].tasks.push_back(own);
    }
    if (step.kind != StepKind::send && step.kind != StepKind::recv) continue;
    if (const uint32_t last = std::exchange(last_in_stream[step.stream], own); last != Workload::none) {
      tasks[last].next_in_stream = own;
      ++tasks[own].dependencies;
    }
    if (step.kind == StepKind::send) {
      sends_.push_back({rank, step.peer, program.tag(step.stream), own});
    } else {
      receives_.push_back({step.peer, rank, program.tag(step.stream), own});
    }
  }
  workload_.messages = sends_.size();
}

Workload WorkloadBuilder::finish() {
  std::ranges::sort(sends_);
  std::ranges::sort(receives_);
  const auto stream_of = [](const End& end) { return std::tuple(end.source, end.target, end.tag); };
  const auto [send, receive] = std::ranges::mismatch(sends_, receives_, {}, stream_of, stream_of);
  if (send != sends_.end() || receive != receives_.end()) {
    const End& odd =
        receive == receives_.end() || (send != sends_.end() && *send < *receive) ? *send : *receive;
    throw Error(
        fmt::format("the sends of rank {} do not match the receives of rank {}; `colltool plan` tells more",
                    odd.source, odd.target));
  }
  for (size_t at = 0; at < sends_.size(); ++at) {
    workload_.tasks[sends_[at].task].partner = receives_[at].task;
    workload_.tasks[receives_[at].task].partner = sends_[at].task;
  }
  return std::move(workload_);
}

}  // namespace colltool::predict
