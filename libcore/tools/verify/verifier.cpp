#include "verify/verifier.hpp"

#include <fmt/format.h>

#include "plan/check/fault.hpp"
#include "verify/chooser.hpp"
#include "verify/expansion.hpp"
#include "verify/memory.hpp"
#include "verify/workers.hpp"

namespace colltool::verify {
namespace {

// Where every rank holds a block for every rank, memory grows with the square.
int most_ranks(Collective c) {
  const bool is_square = c == COLLTOOL_ALLGATHER || c == COLLTOOL_ALLTOALL ||
                         (is_irregular(c) && !has_root(c) && !is_among_neighbors(c));
  return is_square ? 2048 : 16384;
}

Traffic count_traffic(const Programs& programs, const Layout& layout, uint32_t rounds) {
  Traffic traffic{rounds};
  std::vector<uint64_t> sent(layout.nodes());
  for (int rank = 0; rank < layout.ranks(); ++rank) {
    const int node = layout.node_of(rank);
    for (const plan::Step& step : programs[rank].plan.steps) {
      if (step.kind != plan::StepKind::send) continue;
      const bool leaves = layout.node_of(step.peer) != node;
      Traffic::Count& count = leaves ? traffic.between_nodes : traffic.within_nodes;
      ++count.messages;
      count.bytes += step.bytes;
      if (leaves) traffic.busiest_node_bytes = std::max(traffic.busiest_node_bytes, sent[node] += step.bytes);
    }
  }
  return traffic;
}

Programs expand_all(const Programs& programs, const Layout& layout, const colltool_call& operation,
                    Chooser& chooser, bool synchronizing) {
  Expander expander(layout, operation, synchronizing,
                    [&](const plan::Subgroup& group, const Layout& its_layout, const colltool_call& call) {
                      return chooser.choose(its_layout, static_cast<rules::Level>(group.level), call);
                    });
  StepBudget budget;
  Programs expanded;
  expanded.reserve(programs.size());
  for (int rank = 0; rank < layout.ranks(); ++rank)
    budget.spend(expanded.emplace_back(expander.expand(rank, programs[rank])).plan);
  expander.check_attendance();
  return expanded;
}

void check_data(const Problem& problem, uint32_t needs, const Programs& programs, const Trace& trace) {
  std::vector<RankCall> owners;
  std::vector<colltool_call> calls;
  std::vector<Memory> memories;
  for (int rank = 0; rank < problem.ranks; ++rank) {
    calls.push_back(owners.emplace_back(problem, rank).get());
    memories.push_back(initial_memory(calls.back(), problem.ranks, rank));
  }
  execute(programs, trace, problem.element_bytes, memories);
  check_results(calls, memories, must_associate_alike(problem, needs));
}

}  // namespace

Verifier::Verifier(Problem problem, const registry::Registry& registry)
    : problem_(std::move(problem)),
      layout_(layout_for(problem_.placement, problem_.ranks)),
      registry_(registry) {}

selection::Candidate Verifier::choose(const rules::Choice& choice) const {
  return Chooser(registry_, choice)
      .choose(layout_, rules::Level::global_communicator, RankCall(problem_, 0).get());
}

plan::Plan Verifier::plan_for(const selection::Candidate& chosen, int rank) const {
  Activity::own().call_plugin(rank);
  try {
    plan::Plan plan = plan::make_plan(chosen.algorithm->plan, layout_.shape(rank, chosen.algorithm->needs),
                                      RankCall(problem_, rank).get(), chosen.parameters.data());
    if (plan.groups.empty() || (chosen.algorithm->needs & COLLTOOL_USES_SUBGROUPS) != 0) return plan;
    throw Error("the plan has subgroups, so the algorithm must declare COLLTOOL_USES_SUBGROUPS");
  } catch (const Error& error) {
    throw Fault("misuse", error.what());
  }
}

void Verifier::check_rank_count() const {
  if (const int most = most_ranks(problem_.collective); problem_.ranks > most) {
    throw TooLarge(fmt::format("{} can be verified on at most {} ranks", name_of(problem_.collective), most));
  }
}

std::vector<plan::Plan> Verifier::plan_all(const selection::Candidate& chosen) const {
  check_rank_count();
  StepBudget budget;
  std::vector<plan::Plan> plans;
  plans.reserve(problem_.ranks);
  for (int rank = 0; rank < problem_.ranks; ++rank) budget.spend(plans.emplace_back(plan_for(chosen, rank)));
  return plans;
}

void Verifier::check(std::vector<plan::Plan> plans, uint32_t needs, Traffic* traffic) const {
  Activity::own().leave_plugin();
  Programs programs;
  bool has_subgroups = false;
  for (int rank = 0; rank < problem_.ranks; ++rank) {
    has_subgroups |= !plans[rank].subgroup_calls.empty();
    check_hazards(programs.emplace_back(unroll(std::move(plans[rank]))), rank);
  }
  Chooser subgroups(registry_, {"p2p"});
  const auto expanded = [&](bool synchronizing) {
    return expand_all(programs, layout_, RankCall(problem_, 0).get(), subgroups, synchronizing);
  };
  if (has_subgroups && traffic != nullptr) {
    const Programs plain = expanded(false);
    *traffic = count_traffic(plain, layout_, simulate(plain).rounds);
  }
  // A barrier must hold with no help from collectives that happen to synchronize.
  if (has_subgroups && problem_.collective == COLLTOOL_BARRIER) {
    const Programs plain = expanded(false);
    check_barrier(plain, simulate(plain));
  }
  if (has_subgroups) programs = expanded(true);
  const Trace trace = simulate(programs);
  if (!has_subgroups && traffic != nullptr) *traffic = count_traffic(programs, layout_, trace.rounds);
  problem_.collective == COLLTOOL_BARRIER ? check_barrier(programs, trace)
                                          : check_data(problem_, needs, programs, trace);
}

}  // namespace colltool::verify
