// Joins short copies that a planner writes one after another, at even distances, into one step. A step costs
// far more to plan and to run than such a copy, and sorting a block for each rank takes thousands.
#pragma once

#include "plan/assembler.hpp"

namespace colltool::plan {

class CopyRun {
 public:
  // Longer ones keep dependencies of their own, which may let them overlap with messages.
  static bool takes(const Step& step) { return step.kind == StepKind::copy && step.bytes <= 1024; }

  void add(const Step& copy, Sequencer& steps);
  // Before any other step.
  void flush(Sequencer& steps) {
    if (run_.pieces != 0) pass_on(run_.pieces, steps);
  }

 private:
  bool extend(const Step& copy);
  void pass_on(uint32_t pieces, Sequencer& steps);

  Step run_{.kind = StepKind::copy, .pieces = 0};
  std::vector<Region> regions_;
};

}  // namespace colltool::plan
