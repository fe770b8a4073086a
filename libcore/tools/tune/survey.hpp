// Which steps the calls to be tuned have on their levels.
#pragma once

#include <set>

#include "tune/agenda.hpp"
#include "verify/level_steps.hpp"

namespace colltool::tune {

// A whole call by an algorithm with levels. A level's choices are timed inside one, so that all its groups
// run at once and share the network as they do in a program.
struct Carrier {
  // Why this algorithm might get this call: the rules say so, its component would pick it, or it may win.
  enum class Prospect { in_force, preferred, possible };

  const Task* parent;
  Choice choice;
  uint64_t bytes;
  Prospect prospect;
  selection::Candidate planner;
};

struct Sighting {
  size_t carrier;  // its index
  verify::LevelStep step;

  auto operator<=>(const Sighting&) const = default;
};

// Each algorithm with levels that can serve the task, at sizes a factor of 2 apart.
std::vector<Carrier> carriers_of(const Task& task, const selection::Policy& defaults,
                                 const registry::Registry& registry);

// One rank's steps in those carriers that run on `ranks` ranks. The lister has their layout.
std::set<Sighting> sightings_of(const std::vector<Carrier>& carriers, int ranks, verify::StepLister& lister,
                                int rank);

// Collective: the steps of all ranks, each from its own plans. A carrier's stage may lack this rank.
std::set<Sighting> survey(const std::vector<Carrier>& carriers, bench::Stage& world);

}  // namespace colltool::tune
