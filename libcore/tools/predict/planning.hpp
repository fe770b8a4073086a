// From a call and a choice to all ranks' steps, as dispatch would bind them on the cluster.
#pragma once

#include <map>

#include "predict/cluster.hpp"
#include "predict/workload.hpp"
#include "selection/policy.hpp"
#include "verify/problem.hpp"

namespace colltool::predict {

struct Call {
  Collective collective = COLLTOOL_BARRIER;
  uint64_t bytes = 0;  // as colltool_call has them; of each block, where blocks may differ
  int root = 0;
  bool is_commutative = true;
  bool is_exact = false;  // the operation never rounds
  rules::Level level = rules::Level::global_communicator;
};

struct Planned {
  Workload workload;
  // What serves the subgroup steps, such as "inter_node allreduce: p2p ring", each once.
  std::vector<std::string> steps;
};

class Planner {
 public:
  Planner(const Cluster& cluster, const selection::Policy& policy, const registry::Registry& registry,
          uint64_t most_messages);

  selection::TeamFacts facts_for(const Call& call) const;
  // What the rules choose.
  selection::Candidate default_for(const Call& call);
  // What a rule with this choice would give. Throws Error if it cannot serve.
  selection::Candidate resolve(const Call& call, const rules::Choice& choice) const;
  // Throws plan::TooLarge, or another Error if the candidate cannot be simulated.
  Planned plan(const Call& call, const selection::Candidate& chosen);

 private:
  class Job;
  using Table = std::vector<selection::SizeRange>;

  const Table& table(const selection::TeamFacts& team, Collective collective);

  Seating seating_;
  plan::Layout layout_;
  selection::TeamFacts facts_;
  const selection::Policy& policy_;
  const registry::Registry& registry_;
  uint64_t most_messages_;
  std::map<std::pair<Collective, selection::TeamFacts>, Table> tables_;
};

}  // namespace colltool::predict
