#include "predict/planning.hpp"

#include <fmt/format.h>

#include <ctime>
#include <limits>
#include <numeric>
#include <set>

#include "selection/describe.hpp"
#include "selection/fitness.hpp"
#include "verify/expansion.hpp"
#include "verify/workers.hpp"

namespace colltool::predict {

using selection::Candidate;

namespace {

verify::Problem problem_of(const Call& call, int ranks) {
  return {.collective = call.collective,
          .ranks = ranks,
          .bytes = call.bytes,
          .root = call.root,
          .commutative = call.is_commutative,
          .element_bytes = is_reduction(call.collective) ? std::gcd<uint64_t>(8, call.bytes) : 1};
}

const std::vector<Candidate>& chain_for(const std::vector<selection::SizeRange>& table, uint64_t bytes) {
  return (std::ranges::upper_bound(table, bytes, {}, &selection::SizeRange::min_bytes) - 1)->chain;
}

uint64_t size_for_rules(const Call& call) { return has_message_size(call.collective) ? call.bytes : 0; }

// Why the candidate cannot serve a call with this operation, or "".
std::string refusal_of(const Candidate& candidate, const Call& call) {
  if (!candidate.refusal.empty() || candidate.algorithm == nullptr) return candidate.refusal;
  const colltool_call operation{.collective = candidate.algorithm->collective,
                                .commutative = call.is_commutative,
                                .element_bytes = problem_of(call, 1).element_bytes};
  const char* refusal = selection::call_refusal(*candidate.algorithm, operation, call.is_exact);
  return refusal != nullptr ? refusal : "";
}

const Candidate& first_to_serve(const std::vector<Candidate>& chain, const Call& call) {
  return *std::ranges::find_if(chain, [&](const Candidate& each) { return refusal_of(each, call).empty(); });
}

}  // namespace

class Planner::Job {
 public:
  Job(Planner& planner, const Call& call, const Candidate& chosen)
      : planner_(planner), call_(call), chosen_(chosen), problem_(problem_of(call, planner.facts_.ranks)) {}

  Planned run() {
    chosen_.algorithm->plan != nullptr ? add_plans() : add_direct_run();
    verify::Activity::own().leave_plugin();
    Planned planned{builder_.finish(), std::move(steps_)};
    for (size_t at = 0; at < meeting_seconds_.size(); ++at)
      planned.workload.meetings[at].seconds = meeting_seconds_[at];
    return planned;
  }

 private:
  void add_direct_run() {
    const uint64_t nanoseconds =
        selection::estimate(*chosen_.algorithm, planner_.facts_, size_for_rules(call_));
    if (nanoseconds == 0) throw Error("it has no plan, and no estimate for these ranks");
    meeting_seconds_.push_back(1e-9 * nanoseconds);
    for (int rank = 0; rank < problem_.ranks; ++rank)
      builder_.add_rank({{.steps = {{StepKind::collective, 0}}}});
  }

  void add_plans() {
    refuse_if_hopeless();
    const verify::RankCall operation(problem_, 0);
    verify::Expander expander(
        planner_.layout_, operation.get(), false,
        [this](const auto& group, const auto&, const auto& step) { return choose(group, step); });
    for (int rank = 0; rank < problem_.ranks; ++rank) {
      plan::Plan plan = plan_of(rank);
      check_size(0, plan.steps.size() * plan.segments);
      const plan::Program program = plan::unroll(std::move(plan));
      program.plan.groups.empty() ? builder_.add_rank(program)
                                  : builder_.add_rank(expander.expand(rank, program));
      check_size(builder_.so_far().messages, builder_.so_far().tasks.size());
    }
    expander.check_attendance();
    for (const verify::Expander::DirectRun& run : expander.direct_runs())
      meeting_seconds_.push_back(1e-9 * selection::estimate(*run.algorithm, facts_of(run.group), run.bytes));
  }

  plan::Plan plan_of(int rank) const {
    verify::Activity::own().call_plugin(rank);
    const registry::Algorithm& algorithm = *chosen_.algorithm;
    return plan::make_plan(algorithm.plan, planner_.layout_.shape(rank, algorithm.needs),
                           verify::RankCall(problem_, rank).get(), chosen_.parameters.data());
  }

  void check_size(double messages, double steps) const {
    constexpr uint64_t steps_for_a_message = 6;
    const uint64_t most = planner_.most_messages_;
    if (messages > most) throw plan::TooLarge(fmt::format("more than {} messages", most));
    if (steps > steps_for_a_message * most)
      throw plan::TooLarge(fmt::format("more steps than {} messages would have", most));
  }

  // By the least of three ranks, so that a ring on a large job need not be planned to be skipped.
  void refuse_if_hopeless() const {
    uint64_t least_sends = UINT64_MAX;
    std::clock_t least_ticks = std::numeric_limits<std::clock_t>::max();
    for (const int64_t quarters : {1, 2, 3}) {
      const std::clock_t start = std::clock();
      const plan::Plan plan =
          plan_of(static_cast<int>((problem_.ranks * quarters / 4 + quarters - 1) % problem_.ranks));
      const uint64_t sends = std::ranges::count(plan.steps, StepKind::send, &plan::Step::kind);
      least_sends = std::min(least_sends, sends);
      least_ticks = std::min(least_ticks, std::clock() - start);
    }
    constexpr double doubt = 2;
    check_size(static_cast<double>(least_sends) * problem_.ranks / doubt, 0);
    // A ring of a short vector sends little, but each rank's planner still walks all the way round.
    constexpr double least_limit = 5, seconds_for_a_message = 5e-6;
    const double seconds = static_cast<double>(least_ticks) / CLOCKS_PER_SEC * problem_.ranks;
    if (seconds > std::max(least_limit, seconds_for_a_message * planner_.most_messages_))
      throw plan::TooLarge(fmt::format("planning all ranks would take about {:.0f} s", seconds));
  }

  const selection::TeamFacts& facts_of(const plan::Subgroup& group) {
    const auto [known, is_new] = facts_.try_emplace({group.members.digest(), group.level});
    if (is_new)
      known->second = planner_.seating_.facts(group.members, static_cast<rules::Level>(group.level));
    return known->second;
  }

  // A planner stands in for the host MPI, and for a direct algorithm that has no estimate.
  Candidate choose(const plan::Subgroup& group, const colltool_call& step) {
    const selection::TeamFacts& team = facts_of(group);
    const uint64_t bytes = message_size(step, team.ranks);
    const std::vector<Candidate>& chain = chain_for(planner_.table(team, step.collective), bytes);
    const Candidate& real = first_to_serve(chain, call_);
    const auto has_a_time = [&](const Candidate& each) {
      return each.algorithm != nullptr && refusal_of(each, call_).empty() &&
             (each.algorithm->plan != nullptr ||
              (&each == &real && selection::estimate(*each.algorithm, team, bytes) != 0));
    };
    const auto simulated = std::ranges::find_if(chain, has_a_time);
    if (simulated == chain.end()) return {.refusal = "no planner can stand in for " + real.component};
    if (noted_.insert(&*simulated).second) {
      std::string text = fmt::format("{} {}: {}", name_of(team.level), name_of(step.collective),
                                     selection::describe_choice(choice_of(real)));
      if (&*simulated != &real) text += ", simulated as " + selection::describe_choice(choice_of(*simulated));
      if (std::ranges::count(steps_, text) == 0) steps_.push_back(std::move(text));
    }
    return *simulated;
  }

  Planner& planner_;
  const Call& call_;
  const Candidate& chosen_;
  verify::Problem problem_;
  WorkloadBuilder builder_;
  std::vector<double> meeting_seconds_;
  std::map<std::pair<uint64_t, colltool_level>, selection::TeamFacts> facts_;
  std::set<const Candidate*> noted_;
  std::vector<std::string> steps_;
};

Planner::Planner(const Cluster& cluster, const selection::Policy& policy, const registry::Registry& registry,
                 uint64_t most_messages)
    : seating_(cluster.seating),
      layout_(cluster.layout()),
      facts_(seating_.facts(plan::Sequence::counting(seating_.ranks()), rules::Level::global_communicator)),
      policy_(policy),
      registry_(registry),
      most_messages_(most_messages) {}

selection::TeamFacts Planner::facts_for(const Call& call) const {
  selection::TeamFacts team = facts_;
  team.level = call.level;
  return team;
}

const Planner::Table& Planner::table(const selection::TeamFacts& team, Collective collective) {
  Table& known = tables_[{collective, team}];
  if (known.empty()) known = selection::select(policy_, registry_, team, collective);
  return known;
}

Candidate Planner::default_for(const Call& call) {
  return first_to_serve(chain_for(table(facts_for(call), call.collective), size_for_rules(call)), call);
}

Candidate Planner::resolve(const Call& call, const rules::Choice& choice) const {
  static const selection::Policy no_rules{std::vector<selection::Policy::Layer>()};
  const Table forced = selection::select(no_rules, registry_, facts_for(call), call.collective, &choice);
  const std::vector<Candidate>& chain = chain_for(forced, size_for_rules(call));
  const Candidate& chosen = first_to_serve(chain, call);
  if (!chosen.is_default) return chosen;
  const Candidate& refused = chain.front();
  const bool needs_exact = refused.refusal.empty() && (refused.algorithm->needs & COLLTOOL_NEEDS_EXACT) != 0;
  throw Error(refusal_of(refused, call) + (needs_exact && call.is_commutative ? " (see --exact)" : ""));
}

Planned Planner::plan(const Call& call, const Candidate& chosen) {
  if (chosen.algorithm == nullptr) throw Error("the host MPI's own algorithms are not known");
  return Job(*this, call, chosen).run();
}

}  // namespace colltool::predict
