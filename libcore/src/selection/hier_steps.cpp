#include "selection/hier_steps.hpp"

#include <algorithm>

namespace colltool::selection {

std::vector<HierStep> hier_steps(Collective collective, std::string_view algorithm) {
  using enum HierStep::Size;
  using enum HierStep::Where;
  const HierStep::Size part = algorithm == "simple" ? same : at_most;
  std::vector<HierStep> steps;
  const auto add = [&](std::initializer_list<Collective> issued, HierStep::Where where, HierStep::Size size) {
    for (Collective each : issued) steps.push_back({each, where, size});
  };
  switch (collective) {
    case COLLTOOL_BARRIER:
    case COLLTOOL_BCAST:
    case COLLTOOL_REDUCE:
      for (HierStep::Where where : {within_node, top}) add({collective}, where, part);
      break;
    case COLLTOOL_ALLREDUCE: {
      const bool is_sliced = algorithm == "sliced";  // Where it cannot slice, it works as `simple` does.
      add({COLLTOOL_REDUCE, COLLTOOL_BCAST}, within_node, is_sliced ? same : part);
      add({collective}, top, part);
      if (!is_sliced) break;
      add({COLLTOOL_REDUCE_SCATTER, COLLTOOL_REDUCE_SCATTER_BLOCK, COLLTOOL_ALLGATHER, COLLTOOL_ALLGATHERV},
          within_node, at_most);
      break;
    }
    case COLLTOOL_GATHER:
      for (HierStep::Where where : {within_node, top}) add({collective, COLLTOOL_GATHERV}, where, at_least);
      break;
    case COLLTOOL_SCATTER:
      for (HierStep::Where where : {within_node, top}) add({collective, COLLTOOL_SCATTERV}, where, at_least);
      break;
    case COLLTOOL_ALLGATHER:
      add({COLLTOOL_GATHER, COLLTOOL_GATHERV, COLLTOOL_BCAST}, within_node, at_least);
      add({collective, COLLTOOL_ALLGATHERV}, top, at_least);
      break;
    default:
      if (is_among_neighbors(collective)) add({collective}, within_node, any);
  }
  return steps;
}

bool is_never_a_step(Collective collective, const registry::Registry& registry) {
  for (const registry::Component& component : registry.components()) {
    for (const registry::Algorithm& algorithm : component.algorithm_list) {
      if ((algorithm.needs & COLLTOOL_USES_SUBGROUPS) != 0 && std::string_view(component.name) != "hier")
        return false;
    }
  }
  return std::ranges::none_of(all_collectives, [&](Collective parent) {
    return std::ranges::count(hier_steps(parent, "sliced"), collective, &HierStep::collective) != 0;
  });
}

}  // namespace colltool::selection
