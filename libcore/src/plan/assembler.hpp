#pragma once

#include <unordered_map>
#include <utility>

#include "plan/access_log.hpp"

namespace colltool::plan {

// Collects steps and dependencies, and lays them out as a Plan.
class Assembler {
 public:
  // The steps so far. The caller sets the fields that are not about steps.
  Plan& plan() { return plan_; }
  const Plan& plan() const { return plan_; }

  int32_t add_stream();
  // Puts the step at the end of its stream, if it names one, and returns its index.
  uint32_t add(Step step);
  // `before` must be the earlier step, and no pair may be given twice.
  void depend(uint32_t before, uint32_t after);
  Plan finish();

 private:
  Plan plan_;
  std::vector<std::pair<uint32_t, uint32_t>> edges_;
};

// Takes steps in program order, and derives their streams and dependencies.
class Sequencer {
 public:
  Plan& plan() { return assembler_.plan(); }

  // The step waits for the last fence, and for earlier steps whose regions conflict with `regions`.
  void append(Step step, const std::vector<Region>& regions);
  void fence() { fence_due_ = true; }
  Plan finish() { return assembler_.finish(); }

 private:
  int32_t stream_of(const Step& step);
  void place_fence();

  Assembler assembler_;
  AccessLog log_;
  std::unordered_map<int64_t, int32_t> streams_;
  std::vector<uint32_t> conflicts_;
  uint32_t after_fence_ = 0;  // the index of the first step since the last fence
  bool fence_due_ = false;
};

}  // namespace colltool::plan
