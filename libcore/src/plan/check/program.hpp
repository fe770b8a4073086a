#pragma once

#include <string>

#include "plan/plan.hpp"

namespace colltool::plan {

// One rank's plan with every segment written out. A step that is skipped remains, as a fence.
struct Program {
  struct Origin {
    uint32_t step, segment;
  };

  Plan plan;
  std::vector<uint64_t> tags;   // for each stream; empty if all are 0. Only streams of one tag match.
  std::vector<Origin> origins;  // for each step, in the planner's plan; empty if they are the same
  // Ascending: steps from which on all are known to wait for all before. That spares a search.
  std::vector<uint32_t> round_starts;
  bool has_places = true;

  Origin origin(uint32_t step) const { return origins.empty() ? Origin{step, 0} : origins[step]; }
  uint64_t tag(size_t stream) const { return tags.empty() ? 0 : tags[stream]; }

  // Such as "step 3 (send 8 B from recv+0 to rank 1)".
  std::string name(uint32_t step) const;
};

using Programs = std::vector<Program>;

// Calls visit(successor) for the steps that wait for `step`.
template <typename Visit>
void for_successors(const Plan& plan, uint32_t step, Visit visit) {
  const Step& from = plan.steps[step];
  for (uint32_t i = 0; i < from.successor_count; ++i) visit(plan.successors[from.first_successor + i]);
}

Program unroll(Plan plan);

// Throws Fault if two steps touch the same bytes, one of them writing, and neither waits for the other.
void check_hazards(const Program& program, int rank);

// Counts the steps of all ranks, and throws TooLarge once there are too many to hold.
class StepBudget {
 public:
  void spend(const Plan& plan);

 private:
  uint64_t spent_ = 0;
};

}  // namespace colltool::plan
