#include "selection/hier_steps.hpp"

#include <doctest/doctest.h>

#include <set>

#include "plan/footprint.hpp"
#include "verify/matrix.hpp"

namespace colltool::test {
namespace {

using selection::HierStep;

bool stands_for(const HierStep& step, const colltool_call& part, int ranks, bool is_between_nodes,
                bool has_one_node, uint64_t whole_bytes) {
  const bool is_top = step.where == HierStep::Where::top;
  if (step.collective != part.collective || (is_between_nodes ? !is_top : is_top && !has_one_node))
    return false;
  if (!has_message_size(part.collective)) return true;
  const uint64_t bytes = message_size(part, ranks);
  using enum HierStep::Size;
  return step.size == any || bytes == whole_bytes || step.size == (bytes < whole_bytes ? at_most : at_least);
}

TEST_CASE("rules-check knows the steps of hier, and no others") {
  const registry::Registry& registry = registry::process_registry();
  for (const registry::Algorithm& algorithm : registry.find_component("hier")->algorithm_list) {
    INFO(name_of(algorithm.collective), " ", algorithm.name);
    const std::vector<HierStep> table = selection::hier_steps(algorithm.collective, algorithm.name);
    std::set<size_t> seen;
    for (int ranks : {12, 16}) {
      for (const verify::Case& input : verify::cases_for(algorithm, ranks, false)) {
        const verify::Verifier verifier(input.problem, registry);
        const selection::Candidate chosen = verifier.choose(input.choice);
        const colltool_call whole = verify::RankCall(input.problem, 0).get();
        const plan::Plan plan = verifier.plan_for(chosen, 0);
        for (const plan::Step& step : plan.steps) {
          if (step.kind != plan::StepKind::collective) continue;
          const colltool_call part = plan::subgroup_call(plan, step, whole);
          const plan::Subgroup& group = plan.groups[plan.subgroup_calls[step.peer].group];
          const auto row = std::ranges::find_if(table, [&](const HierStep& each) {
            return stands_for(each, part, group.members.size(), group.level == COLLTOOL_INTER_NODE,
                              verifier.layout().nodes() == 1, input.problem.bytes);
          });
          REQUIRE_MESSAGE(row != table.end(), name_of(part.collective));
          seen.insert(row - table.begin());
        }
      }
    }
    CHECK(seen.size() == table.size());
  }
}

}  // namespace
}  // namespace colltool::test
