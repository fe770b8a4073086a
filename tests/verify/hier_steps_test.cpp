#include "selection/hier_steps.hpp"

#include <doctest/doctest.h>

#include <set>
#include <utility>

#include "plan/footprint.hpp"
#include "verify/matrix.hpp"

namespace colltool::test {
namespace {

using selection::HierStep;

bool stands_for(const HierStep& step, const colltool_call& part, int ranks, HierStep::Where where,
                bool has_one_node, uint64_t whole_bytes) {
  if (step.collective != part.collective ||
      (step.where != where && !(has_one_node && step.where == HierStep::Where::top)))
    return false;
  if (!has_message_size(part.collective)) return true;
  const uint64_t bytes = message_size(part, ranks);
  using enum HierStep::Size;
  return step.size == any || bytes == whole_bytes || step.size == (bytes < whole_bytes ? at_most : at_least);
}

HierStep::Where place_of(const plan::Subgroup& group, const plan::Layout& layout) {
  if (group.level == COLLTOOL_INTRA_NODE) return HierStep::Where::within_node;
  const auto switches = [](const plan::Layout& of) {
    return of.shape(0, COLLTOOL_IGNORES_GROUP_OF).switches->groups;
  };
  return switches(layout) > 1 && switches(layout.restricted_to(group.members)) == 1
             ? HierStep::Where::within_switch
             : HierStep::Where::top;
}

// Marks the rows of the table that rank 0's plan uses.
void match_steps(const verify::Case& input, const std::vector<HierStep>& table, std::set<size_t>& seen) {
  const verify::Verifier verifier(input.problem, registry::process_registry());
  const selection::Candidate chosen = verifier.choose(input.choice);
  const bool by_switch = selection::goes_by_switch(*chosen.algorithm, chosen.parameters);
  const verify::RankCall whole(input.problem, 0);
  const plan::Plan plan = verifier.plan_for(chosen, 0);
  for (const plan::Step& step : plan.steps) {
    if (step.kind != plan::StepKind::collective) continue;
    const colltool_call part = plan::subgroup_call(plan, step, whole.get());
    const plan::Subgroup& group = plan.groups[plan.subgroup_calls[step.peer].group];
    const HierStep::Where where = place_of(group, verifier.layout());
    CHECK((by_switch || where != HierStep::Where::within_switch));
    const auto row = std::ranges::find_if(table, [&](const HierStep& each) {
      return stands_for(each, part, group.members.size(), where, verifier.layout().nodes() == 1,
                        input.problem.bytes);
    });
    REQUIRE_MESSAGE(row != table.end(), name_of(part.collective));
    seen.insert(row - table.begin());
  }
}

TEST_CASE("rules-check knows the steps of hier, and no others") {
  for (const registry::Algorithm& algorithm :
       registry::process_registry().find_component("hier")->algorithm_list) {
    INFO(name_of(algorithm.collective), " ", std::string(algorithm.name));
    std::vector<int64_t> ones(algorithm.parameter_list.size(), 1);
    const std::vector<HierStep> table = selection::hier_steps(algorithm.collective, algorithm.name,
                                                              selection::goes_by_switch(algorithm, ones));
    std::set<size_t> seen;
    for (int ranks : {12, 16}) {
      for (verify::Case& input : verify::cases_for(algorithm, ranks, false)) {
        match_steps(input, table, seen);
        // The matrix tries one leader, and a level for switches, on only some of its placements.
        bool is_changed = false;
        for (auto& [name, value] : input.choice.parameters) {
          if (name == "leaders" || name == "switches") is_changed |= std::exchange(value, 1) != 1;
        }
        if (is_changed) match_steps(input, table, seen);
      }
    }
    for (size_t row = 0; row < table.size(); ++row)
      CHECK_MESSAGE(seen.contains(row), name_of(table[row].collective), " in row ", row);
  }
}

}  // namespace
}  // namespace colltool::test
