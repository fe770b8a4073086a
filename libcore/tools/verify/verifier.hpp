// Checks the plans of all ranks of one call, without MPI.
#pragma once

#include "plan/check/program.hpp"
#include "selection/selection.hpp"
#include "verify/problem.hpp"

namespace colltool::verify {

struct Traffic {
  struct Count {
    uint64_t messages = 0, bytes = 0;
  };
  uint32_t rounds = 0;  // the longest chain of messages that wait for one another
  Count within_nodes, between_nodes;
  uint64_t busiest_node_bytes = 0;  // the most that one node sends to others
};

class Verifier {
 public:
  // Collective steps, if there are any, are planned by the registry's p2p.
  Verifier(Problem problem, const registry::Registry& registry);

  const Layout& layout() const { return layout_; }
  // The result is a planner, or has a refusal.
  selection::Candidate choose(const rules::Choice& choice) const;

  // Throws TooLarge if there are too many ranks to verify, whatever their plans.
  void check_rank_count() const;

  // These throw Fault if the planner fails. The second throws TooLarge if the plans are too large to verify.
  plan::Plan plan_for(const selection::Candidate& chosen, int rank) const;
  std::vector<plan::Plan> plan_all(const selection::Candidate& chosen) const;

  // Throws Fault for the first thing that is wrong. Sets `traffic` unless it is null.
  void check(std::vector<plan::Plan> plans, uint32_t needs, Traffic* traffic = nullptr) const;

 private:
  Problem problem_;
  Layout layout_;
  const registry::Registry& registry_;
};

}  // namespace colltool::verify
