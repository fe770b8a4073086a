// Checks the plans of all ranks of one call, without MPI.
#pragma once

#include "verify/chooser.hpp"
#include "verify/program.hpp"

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
  // `subgroups` plans the collective steps, if there are any.
  Verifier(Problem problem, Chooser& subgroups);

  const Layout& layout() const { return layout_; }
  dispatch::Candidate choose(Chooser& chooser) const;

  // These throw Fault if the planner fails. The second throws Error if the plans are too large to verify.
  plan::Plan plan_for(const dispatch::Candidate& chosen, int rank) const;
  std::vector<plan::Plan> plan_all(const dispatch::Candidate& chosen) const;

  // Throws Fault for the first thing that is wrong. Sets `traffic` unless it is null.
  void check(std::vector<plan::Plan> plans, Traffic* traffic = nullptr) const;

 private:
  Problem problem_;
  Layout layout_;
  Chooser& subgroups_;
};

}  // namespace colltool::verify
