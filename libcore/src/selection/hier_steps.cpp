#include "selection/hier_steps.hpp"

#include <algorithm>

namespace colltool::selection {
namespace {

using enum HierStep::Size;
using enum HierStep::Where;

struct StepTable {
  std::vector<HierStep> steps;

  void add(std::initializer_list<Collective> issued, HierStep::Where where, HierStep::Size size) {
    for (Collective each : issued) steps.push_back({each, where, size});
  }
};

// The size of a step on several blocks. Those of an irregular call may all be shorter than its longest.
HierStep::Size size_of_bundle(Collective collective) { return is_irregular(collective) ? any : at_least; }

// `part` is the size of a step on the whole vector, or on a piece of it.
void add_steps_through_leaders(StepTable& table, Collective collective, HierStep::Size part) {
  const HierStep::Size bundle = size_of_bundle(collective);
  switch (collective) {
    case COLLTOOL_BARRIER:
    case COLLTOOL_BCAST:
    case COLLTOOL_REDUCE:
      for (HierStep::Where where : {within_node, top}) table.add({collective}, where, part);
      break;
    case COLLTOOL_ALLREDUCE:
      table.add({COLLTOOL_REDUCE, COLLTOOL_BCAST}, within_node, part);
      table.add({collective}, top, part);
      break;
    case COLLTOOL_SCAN:
      for (HierStep::Where where : {within_node, top}) table.add({collective}, where, part);
      [[fallthrough]];
    case COLLTOOL_EXSCAN:
      table.add({COLLTOOL_REDUCE, COLLTOOL_EXSCAN}, within_node, part);
      table.add({COLLTOOL_EXSCAN}, top, part);
      break;
    case COLLTOOL_GATHER:
      for (HierStep::Where where : {within_node, top})
        table.add({collective, COLLTOOL_GATHERV}, where, bundle);
      break;
    case COLLTOOL_SCATTER:
      for (HierStep::Where where : {within_node, top})
        table.add({collective, COLLTOOL_SCATTERV}, where, bundle);
      break;
    case COLLTOOL_ALLGATHER:
    case COLLTOOL_ALLGATHERV:
      table.add({COLLTOOL_GATHER, COLLTOOL_GATHERV, COLLTOOL_BCAST}, within_node, bundle);
      table.add({COLLTOOL_ALLGATHER, COLLTOOL_ALLGATHERV}, top, bundle);
      break;
    case COLLTOOL_REDUCE_SCATTER:
    case COLLTOOL_REDUCE_SCATTER_BLOCK:
      table.add({COLLTOOL_REDUCE, COLLTOOL_SCATTER, COLLTOOL_SCATTERV}, within_node, bundle);
      table.add({COLLTOOL_REDUCE_SCATTER, COLLTOOL_REDUCE_SCATTER_BLOCK}, top, bundle);
      break;
    default: break;
  }
}

// Where it cannot slice, such an algorithm works as `simple` does.
void add_sliced_steps(StepTable& table, Collective collective) {
  add_steps_through_leaders(table, collective, same);
  for (HierStep& step : table.steps) {
    if (step.size == same && (step.where == top || collective == COLLTOOL_BCAST)) step.size = at_most;
  }
  const HierStep::Size slice = has_all_pairs(collective) ? size_of_bundle(collective) : at_most;
  if (is_reduction(collective))
    table.add({COLLTOOL_REDUCE_SCATTER, COLLTOOL_REDUCE_SCATTER_BLOCK}, within_node, slice);
  if (collective == COLLTOOL_BCAST) table.add({COLLTOOL_SCATTER, COLLTOOL_SCATTERV}, within_node, slice);
  if (collective == COLLTOOL_REDUCE) table.add({COLLTOOL_GATHER, COLLTOOL_GATHERV}, within_node, slice);
  if (collective == COLLTOOL_BCAST || collective == COLLTOOL_ALLREDUCE)
    table.add({COLLTOOL_ALLGATHER, COLLTOOL_ALLGATHERV}, within_node, slice);
}

void add_ring_allgather_steps(StepTable& table, Collective collective, bool is_sliced) {
  const HierStep::Size bundle = size_of_bundle(collective);
  table.add({COLLTOOL_ALLGATHER, COLLTOOL_BCAST}, within_node, bundle);
  if (is_sliced || is_irregular(collective)) table.add({COLLTOOL_ALLGATHERV}, within_node, bundle);
}

void add_alltoall_steps(StepTable& table, Collective collective, bool may_have_one_leader) {
  const HierStep::Size bundle = size_of_bundle(collective);
  table.add({COLLTOOL_ALLTOALL, COLLTOOL_ALLTOALLV}, within_node, bundle);
  table.add({COLLTOOL_ALLTOALL}, top, bundle);
  if (!may_have_one_leader) return;
  table.add({COLLTOOL_GATHER, COLLTOOL_SCATTER}, within_node, bundle);
  table.add({COLLTOOL_ALLTOALLV}, top, bundle);
}

}  // namespace

std::vector<HierStep> hier_steps(Collective collective, std::string_view algorithm, bool by_switch) {
  StepTable table;
  if (is_among_neighbors(collective)) {
    table.add({collective}, within_node, any);
  } else if (has_all_pairs(collective) && !is_reduction(collective)) {
    add_alltoall_steps(table, collective, algorithm != "lanes");
  } else if (algorithm == "double_tree") {
    table.add({collective}, within_node, at_most);
  } else if (algorithm == "simple" || algorithm == "pipeline") {
    add_steps_through_leaders(table, collective, algorithm == "simple" ? same : at_most);
  } else if (collective == COLLTOOL_ALLGATHER || collective == COLLTOOL_ALLGATHERV) {
    add_ring_allgather_steps(table, collective, algorithm == "sliced");
  } else {
    add_sliced_steps(table, collective);
  }
  for (size_t i = 0, end = by_switch ? table.steps.size() : 0; i < end; ++i) {
    if (const HierStep step = table.steps[i]; step.where == within_node)
      table.add({step.collective}, within_switch, step.size);
  }
  return table.steps;
}

bool goes_by_switch(const registry::Algorithm& algorithm, std::span<const int64_t> parameters) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (std::string_view(algorithm.parameter_list[i].name) == "switches") return parameters[i] != 0;
  }
  return false;
}

std::vector<HierStep> hier_steps(Collective collective, const registry::Registry& registry) {
  std::vector<HierStep> steps;
  const registry::Component* hier = registry.find_component("hier");
  if (hier == nullptr) return steps;
  for (const registry::Algorithm* algorithm : hier->algorithms_for(collective))
    std::ranges::copy(hier_steps(collective, algorithm->name, false), std::back_inserter(steps));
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
    return std::ranges::count(hier_steps(parent, registry), collective, &HierStep::collective) != 0;
  });
}

}  // namespace colltool::selection
