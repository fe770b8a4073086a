// Which collectives hier issues on its levels. A test holds this table against its plans.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "registry/registry.hpp"
#include "rules/choice.hpp"

namespace colltool::selection {

struct HierStep {
  // The step's message size beside that of the program's call.
  enum class Size { same, at_most, at_least, any };
  // `top` is the level of the last stage: inter_node, or intra_node if there is one node. A stage within
  // a switch has the level inter_node too.
  enum class Where { within_node, within_switch, top };

  Collective collective;
  Where where;
  Size size;
};

// The steps that this algorithm of hier may have, with or without its level for switches.
std::vector<HierStep> hier_steps(Collective collective, std::string_view algorithm, bool by_switch);
// Those of all its algorithms for the collective, without that level.
std::vector<HierStep> hier_steps(Collective collective, const registry::Registry& registry);

// Whether these values of its parameters ask for that level.
bool goes_by_switch(const registry::Algorithm& algorithm, std::span<const int64_t> parameters);

// Whether no loaded algorithm can have this collective as a step, at any level.
bool is_never_a_step(Collective collective, const registry::Registry& registry);

}  // namespace colltool::selection
