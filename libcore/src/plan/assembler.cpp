#include "plan/assembler.hpp"

namespace colltool::plan {

int32_t Assembler::add_stream() {
  plan_.streams.emplace_back();
  return static_cast<int32_t>(plan_.streams.size() - 1);
}

uint32_t Assembler::add(Step step) {
  const auto index = static_cast<uint32_t>(plan_.steps.size());
  step.dependencies = step.first_successor = step.successor_count = 0;
  if (step.stream >= 0) {
    step.position = static_cast<uint32_t>(plan_.streams[step.stream].size());
    plan_.streams[step.stream].push_back(index);
  }
  plan_.steps.push_back(step);
  return index;
}

void Assembler::depend(uint32_t before, uint32_t after) {
  edges_.emplace_back(before, after);
  ++plan_.steps[before].successor_count;
  ++plan_.steps[after].dependencies;
}

Plan Assembler::finish() {
  uint32_t next = 0;
  for (Step& step : plan_.steps) {
    step.first_successor = next;
    next += std::exchange(step.successor_count, 0);
  }
  plan_.successors.resize(next);
  for (const auto& [before, after] : edges_) {
    Step& step = plan_.steps[before];
    plan_.successors[step.first_successor + step.successor_count++] = after;
  }
  plan_.steps.shrink_to_fit();
  return std::move(plan_);
}

int32_t Sequencer::stream_of(const Step& step) {
  const bool is_collective = step.kind == StepKind::collective;
  if (!is_collective && step.kind != StepKind::send && step.kind != StepKind::recv) return -1;
  const int64_t partner = is_collective ? plan().subgroup_calls[step.peer].group : step.peer;
  const auto [entry, is_new] = streams_.try_emplace(partner << 8 | static_cast<int64_t>(step.kind));
  if (is_new) entry->second = assembler_.add_stream();
  return entry->second;
}

// Fences cost a step only between two others, and only where several steps are still open.
void Sequencer::place_fence() {
  fence_due_ = false;
  conflicts_.clear();
  for (uint32_t index = after_fence_; index < plan().steps.size(); ++index) {
    if (plan().steps[index].successor_count == 0) conflicts_.push_back(index);
  }
  if (conflicts_.size() > 1) {
    const uint32_t fence = assembler_.add({StepKind::fence});
    for (uint32_t open : conflicts_) assembler_.depend(open, fence);
  }
  after_fence_ = static_cast<uint32_t>(plan().steps.size());
  log_.clear();
}

void Sequencer::append(Step step, const std::vector<Region>& regions) {
  if (fence_due_) place_fence();
  step.stream = stream_of(step);
  const uint32_t index = assembler_.add(step);
  conflicts_.clear();
  for (const Region& region : regions) log_.record(index, region, conflicts_);
  if (conflicts_.empty() && after_fence_ > 0) conflicts_.push_back(after_fence_ - 1);
  std::sort(conflicts_.begin(), conflicts_.end());
  conflicts_.erase(std::unique(conflicts_.begin(), conflicts_.end()), conflicts_.end());
  for (uint32_t before : conflicts_) assembler_.depend(before, index);
}

}  // namespace colltool::plan
