// Rules for a cluster, from the fastest choice at each of a range of sizes.
#pragma once

#include <cmath>

#include "edit/rules_editor.hpp"
#include "predict/ranking.hpp"

namespace colltool::predict {

struct Winner {
  rules::Choice choice;  // no component: nothing could be simulated
  double seconds = INFINITY;
};

struct SweptCell {
  Call call;
  Winner winner;
};

// First the level between nodes, and then whole calls with those rules. `layers` are the rules that stay in
// effect below the editor's. Throws Error.
std::vector<SweptCell> sweep(Scenario scenario, const std::vector<selection::Policy::Layer>& layers,
                             const std::vector<Collective>& collectives, const rules::Range& bytes,
                             edit::RulesEditor& editor);

}  // namespace colltool::predict
