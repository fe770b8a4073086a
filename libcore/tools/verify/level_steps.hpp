// The collectives that a call leads to on its levels, from the real plans of any planner.
#pragma once

#include <functional>
#include <map>

#include "plan/plan.hpp"
#include "selection/selection.hpp"
#include "verify/problem.hpp"

namespace colltool::verify {

// A subgroup step, as far as rules can tell one from another.
struct LevelStep {
  selection::TeamFacts team;
  Collective collective;
  uint64_t bytes;  // the message size

  auto operator<=>(const LevelStep&) const = default;
};

struct CountedStep : LevelStep {
  uint64_t times;  // in one call, on the rank that takes it most often
};

inline bool has_levels(const registry::Algorithm* algorithm) {
  return algorithm != nullptr && (algorithm->needs & COLLTOOL_USES_SUBGROUPS) != 0;
}

// Those of the group that follow from where its ranks are. The others are as for `node`, whose caches and
// packages the group spans as far as it can.
selection::TeamFacts placement_facts(const Layout& layout, const plan::Subgroup& group,
                                     const selection::TeamFacts& node = {});

// Gathers the distinct steps of the ranks that it plans.
class StepLister {
 public:
  using FactsOf = std::function<selection::TeamFacts(const plan::Subgroup&)>;

  StepLister(Layout layout, FactsOf facts_of) : layout_(std::move(layout)), facts_of_(std::move(facts_of)) {}

  // Adds this rank's steps under `chosen`, which has levels, and tells how much work that was. The problem's
  // placement does not count. Throws Error if the planner fails.
  uint64_t add(const selection::Candidate& chosen, const Problem& problem, int rank);
  // Those added since the last time, in the order of their first appearance.
  std::vector<CountedStep> take() { return std::exchange(steps_, {}); }

 private:
  const selection::TeamFacts& facts_of(const plan::Subgroup& group);

  Layout layout_;
  FactsOf facts_of_;
  std::map<std::pair<colltool_level, uint64_t>, selection::TeamFacts> known_facts_;
  std::vector<CountedStep> steps_;
};

// The steps of a call on a made-up job, whose ranks lie in blocks. Of many ranks it plans those of the first,
// the second and the last node and of one node of each size, and of long plans only their first and last
// ranks.
std::vector<CountedStep> distinct_steps(const selection::Candidate& chosen, const Problem& problem,
                                        const selection::TeamFacts& node);

}  // namespace colltool::verify
