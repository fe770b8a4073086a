#include "verify/level_steps.hpp"

#include <set>

#include "plan/footprint.hpp"

namespace colltool::verify {
namespace {

CountedStep& entry_for(std::vector<CountedStep>& steps, const LevelStep& step) {
  const auto found = std::ranges::find_if(steps, [&](const LevelStep& each) { return each == step; });
  return found != steps.end() ? *found : steps.emplace_back(CountedStep{step, 0});
}

struct NodeRanks {
  int first, count;
};

std::vector<NodeRanks> typical_nodes(const Layout& layout) {
  const colltool_shape shape = layout.shape(0, COLLTOOL_IGNORES_GROUP_OF);
  const colltool_grouping* nodes = shape.runs;
  std::vector<NodeRanks> typical;
  std::set<int> sizes;
  for (int node = 0; node < nodes->groups; ++node) {
    const int size = nodes->group_size(nodes, node);
    if (sizes.insert(size).second || node == 1 || node == nodes->groups - 1)
      typical.push_back({nodes->member(nodes, node, 0), size});
  }
  return typical;
}

}  // namespace

selection::TeamFacts placement_facts(const Layout& layout, const plan::Subgroup& group,
                                     const selection::TeamFacts& node) {
  const Layout own = layout.restricted_to(group.members);
  selection::TeamFacts facts = node;
  facts.level = static_cast<rules::Level>(group.level);
  facts.ranks = own.ranks();
  facts.nodes = own.nodes();
  facts.most_ranks_on_a_node = own.most_ranks_on_a_node();
  facts.packages = facts.nodes > 1 ? 1 : std::min(node.packages, facts.ranks);
  facts.caches = facts.nodes > 1 ? 1 : std::min(node.caches, facts.ranks);
  return facts;
}

const selection::TeamFacts& StepLister::facts_of(const plan::Subgroup& group) {
  const auto [entry, is_new] = known_facts_.try_emplace({group.level, group.members.digest()});
  if (is_new) entry->second = facts_of_(group);
  return entry->second;
}

uint64_t StepLister::add(const selection::Candidate& chosen, const Problem& problem, int rank) {
  const RankCall call(problem, rank);
  if (is_empty(call.get())) return 0;
  const plan::Plan plan =
      plan::make_plan(chosen.algorithm->plan, layout_.shape(rank, chosen.algorithm->needs), call.get(),
                      chosen.parameters.data());
  uint64_t work = plan.steps.size() + sent_blocks(call.get(), problem.ranks).size() +
                  received_blocks(call.get(), problem.ranks).size();
  std::vector<CountedStep> own;
  for (const plan::Step& step : plan.steps) {
    if (step.kind != plan::StepKind::collective) continue;
    const plan::SubgroupCall& stored = plan.subgroup_calls[step.peer];
    const selection::TeamFacts& team = facts_of(plan.groups[stored.group]);
    work += stored.send_blocks.size() + stored.recv_blocks.size();
    colltool_call piece = plan::subgroup_call(plan, step, call.get());
    const auto count = [&](uint64_t bytes, uint64_t times) {
      piece.bytes = bytes;
      if (!is_empty(piece))
        entry_for(own, {team, piece.collective, message_size(piece, team.ranks)}).times += times;
    };
    const uint64_t segment = plan.bytes_in_segment(step, 0);
    count(segment, segment == 0 ? 1 : step.bytes / segment);
    if (segment != 0 && step.bytes % segment != 0) count(step.bytes % segment, 1);
  }
  for (const CountedStep& step : own) {
    uint64_t& times = entry_for(steps_, step).times;
    times = std::max(times, step.times);
  }
  return work;
}

std::vector<CountedStep> distinct_steps(const selection::Candidate& chosen, const Problem& problem,
                                        const selection::TeamFacts& node) {
  constexpr uint64_t most_work = 200'000, work_of_any_plan = 100;
  const Layout layout(place_ranks(problem.placement, problem.ranks));
  StepLister lister(layout,
                    [&](const plan::Subgroup& group) { return placement_facts(layout, group, node); });
  std::set<int> planned;
  uint64_t work = 0;
  const auto plan_once = [&](int rank) {
    if (planned.insert(rank).second) work += work_of_any_plan + lister.add(chosen, problem, rank);
  };
  const std::vector<NodeRanks> typical = typical_nodes(layout);
  for (const auto& [first, count] : typical) {
    for (int index : {0, count - 1}) plan_once(first + index);
  }
  for (const auto& [first, count] : typical) {
    for (int index = 0; index < count && work < most_work; ++index) plan_once(first + index);
  }
  for (int rank = 0; rank < problem.ranks && work < most_work; ++rank) plan_once(rank);
  return lister.take();
}

}  // namespace colltool::verify
