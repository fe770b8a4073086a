// Divides the steps that a survey found into tasks, no two of which can write a rule for the same step.
#pragma once

#include "tune/survey.hpp"

namespace colltool::tune {

// A carrier, and the size of the step that it has.
struct Probe {
  const Carrier* carrier;
  uint64_t step_bytes;
};

// One collective at one level, over a range of sizes.
struct LevelTask : Task {
  struct Group {
    selection::TeamFacts team;
    Problem problem;
  };

  // A call waits for the slowest of its groups, so those of different sizes get their choice together. The
  // task's own team and problem are those of the largest.
  std::vector<Group> groups;
  std::vector<Probe> probes;  // Of those near a size, the first decides.

  // What the task's `spans` mean for a group: it keeps its own choice, or takes its own default, where the
  // largest does. It also takes the default in place of what it cannot run.
  Spans spans_for(const Group& group, const Spans& spans) const;
};

// Steps that differ by no more than this are taken to be alike.
inline Range sizes_near(uint64_t bytes) { return bytes == 0 ? Range{} : Range{(bytes + 1) / 2, 2 * bytes}; }

// Those between nodes first. Each starts with the current choices as its solution. Unless `takes_all_sizes`,
// a step whose rule would also change sizes that were not asked for is left out.
std::vector<LevelTask> plan_levels(const std::vector<Carrier>& carriers, const std::set<Sighting>& sightings,
                                   const selection::Policy& current, const selection::Policy& defaults,
                                   const registry::Registry& registry, bool takes_all_sizes);

}  // namespace colltool::tune
