// Which collectives hier issues on its levels. A test holds this table against its plans.
#pragma once

#include <string_view>
#include <vector>

#include "registry/registry.hpp"
#include "rules/choice.hpp"

namespace colltool::selection {

struct HierStep {
  // The step's message size beside that of the program's call.
  enum class Size { same, at_most, at_least, any };
  // `top` is the level of the last stage: inter_node, or intra_node if there is one node.
  enum class Where { within_node, top };

  Collective collective;
  Where where;
  Size size;
};

// The steps that this algorithm of hier may have.
std::vector<HierStep> hier_steps(Collective collective, std::string_view algorithm);
// Those of all its algorithms for the collective.
std::vector<HierStep> hier_steps(Collective collective, const registry::Registry& registry);

// Whether no loaded algorithm can have this collective as a step, at any level.
bool is_never_a_step(Collective collective, const registry::Registry& registry);

}  // namespace colltool::selection
