// The levels of hier's real plans, with made-up times.
#include <doctest/doctest.h>

#include <deque>

#include "bench/choices.hpp"
#include "tune/level_search.hpp"

namespace colltool::tune {
namespace {

using rules::Level;
using selection::Policy;
using verify::LevelStep;

constexpr uint64_t kibi = 1024;

SharedPolicy policy_before_defaults(const std::string& own_rules) {
  const auto file = [](const std::string& list) {
    rules::Reading reading = rules::read_rules("version: 1\nrules:\n" + list, "test");
    REQUIRE(reading.findings.valid());
    return std::move(reading.file);
  };
  std::vector<Policy::Layer> layers;
  if (!own_rules.empty()) layers.push_back({Policy::Source::user_file, file(own_rules)});
  layers.push_back(
      {Policy::Source::defaults, file("- {collective: all, component: hier, algorithm: simple}\n"
                                      "- {collective: all, level: intra_node, component: native}\n"
                                      "- {collective: all, level: inter_node, component: native}\n")});
  return std::make_shared<const Policy>(std::move(layers));
}

// Nodes of four ranks, the last perhaps of fewer.
struct Cluster {
  const registry::Registry& registry = registry::process_registry();
  SharedPolicy defaults = policy_before_defaults(""), current = defaults;
  int node_size = 4;
  std::deque<Task> parents;
  std::vector<Carrier> carriers;
  std::set<Sighting> sightings;
  std::vector<LevelTask> tasks;
  Outcome outcome;
  double spent = 0;
  std::function<double(const Carrier&, const LevelStep&, const Choice&)> cost;

  void ask(Collective collective, int ranks, Range bytes) {
    const selection::TeamFacts team = {
        .ranks = ranks, .nodes = (ranks + node_size - 1) / node_size, .most_ranks_on_a_node = node_size};
    const Target target = {{collective}, ranks, bytes};
    Problem problem = {eligible_entrants(*defaults, registry, team, collective),
                       spans_of(selection::select(*current, registry, team, collective)),
                       spans_of(selection::select(*defaults, registry, team, collective)), bytes,
                       has_message_size(collective) ? largest_size_for(target) : 0};
    std::erase_if(problem.entrants, [](const Entrant& entrant) {
      return entrant.choice.algorithm != "simple" && entrant.choice.algorithm != "sliced";
    });
    parents.push_back({target, nullptr, largest_size_for(target), problem, {}, team});
  }

  void plan(bool takes_all_sizes = true) {
    carriers.clear();
    sightings.clear();
    std::set<int> rank_counts;
    for (const Task& parent : parents) {
      std::ranges::move(carriers_of(parent, *defaults, registry), std::back_inserter(carriers));
      rank_counts.insert(parent.target.ranks);
    }
    for (int ranks : rank_counts) {
      const plan::Layout layout(verify::place_ranks({{node_size}}, ranks));
      verify::StepLister lister(
          layout, [&](const plan::Subgroup& group) { return verify::placement_facts(layout, group); });
      for (int rank = 0; rank < ranks; ++rank) sightings.merge(sightings_of(carriers, ranks, lister, rank));
    }
    tasks = plan_levels(carriers, sightings, *current, *defaults, registry, takes_all_sizes);
  }

  std::vector<LevelTask*> tasks_for(Level level, Collective collective) {
    std::vector<LevelTask*> found;
    for (LevelTask& task : tasks) {
      if (task.team.level == level && task.target.call.collective == collective) found.push_back(&task);
    }
    return found;
  }

  // A call takes as long as its slowest step.
  double time_of(const Carrier& carrier, const Policy& policy) const {
    double slowest = 0;
    for (const auto& [index, step] : sightings) {
      if (&carriers[index] != &carrier) continue;
      const Spans spans = spans_of(selection::select(policy, registry, step.team, step.collective));
      slowest = std::max(slowest, cost(carrier, step, choice_at(spans, step.bytes)));
    }
    return slowest;
  }

  LevelTask& tune(Level level, Collective collective) {
    REQUIRE(tasks_for(level, collective).size() == 1);
    LevelTask& task = *tasks_for(level, collective)[0];
    for (Entrant& entrant : task.problem.entrants) entrant.parameters.clear();
    const MeasureCarrier measure = [&](const Carrier& carrier, uint64_t,
                                       const std::vector<SharedPolicy>& policies, double seconds_each) {
      Round round = {.spent_seconds = seconds_each * policies.size()};
      for (const SharedPolicy& policy : policies) round.seconds.push_back(time_of(carrier, *policy));
      spent += round.spent_seconds;
      return round;
    };
    tune_level(task, current, measure, /*seconds=*/1, outcome);
    return task;
  }
};

const Choice by_ring = {"p2p", "ring"}, by_chain = {"p2p", "chain"};

TEST_CASE_FIXTURE(Cluster, "a level is tuned at the sizes of its steps, and for those alone") {
  ask(COLLTOOL_ALLREDUCE, 12, {64 * kibi, 64 * kibi});
  plan();
  REQUIRE(tasks_for(Level::inter_node, COLLTOOL_ALLREDUCE) == std::vector{tasks.data()});
  CHECK(tasks[0].team.ranks == 3);
  CHECK(tasks[0].problem.sizes() == std::vector{16 * kibi, 64 * kibi});  // a slice, and the whole
  CHECK(tasks[0].problem.bytes == Range{16 * kibi, 64 * kibi});
  CHECK(tasks[0].problem.entrant_of(bench::native_choice) != nullptr);
  CHECK(tasks_for(Level::intra_node, COLLTOOL_REDUCE_SCATTER_BLOCK).size() == 1);
  CHECK(tasks_for(Level::inter_node, COLLTOOL_BCAST).empty());
}

TEST_CASE_FIXTURE(Cluster, "a step of several calls and communicators belongs to one task") {
  for (int ranks : {8, 11, 12}) {
    for (Collective collective : {COLLTOOL_ALLREDUCE, COLLTOOL_BCAST, COLLTOOL_ALLGATHER})
      ask(collective, ranks, ranks == 12 ? Range{64, 256} : Range{0, 4 * kibi});
  }
  plan();
  const auto tasks_with = [&](const LevelStep& step) {
    return std::ranges::count_if(tasks, [&](const LevelTask& task) {
      return task.target.call.collective == step.collective && task.problem.bytes.contains(step.bytes) &&
             std::ranges::count(task.groups, step.team, &LevelTask::Group::team) == 1;
    });
  };
  for (const auto& [carrier, step] : sightings) {
    CAPTURE(name_of(step.collective));
    CAPTURE(step.bytes);
    CAPTURE(step.team.ranks);
    CHECK(tasks_with(step) <= 1);
    if (step.team.ranks == 4 && step.collective == COLLTOOL_BCAST) CHECK(tasks_with(step) == 1);
  }
}

TEST_CASE_FIXTURE(Cluster, "a level's cross-over is found within the time") {
  ask(COLLTOOL_ALLREDUCE, 12, {4 * kibi, rules::unbounded});
  plan();
  cost = [](const Carrier&, const LevelStep& step, const Choice& choice) {
    if (step.team.level == Level::intra_node) return 1.0;
    return choice == bench::native_choice ? 2.0 : choice == by_ring && step.bytes > 100 * kibi ? 1.0 : 9.0;
  };
  const Spans spans = tune(Level::inter_node, COLLTOOL_ALLREDUCE).solution.spans;
  CHECK(spans ==
        Spans{{{kibi, 128 * kibi - 1}, bench::native_choice}, {{128 * kibi, rules::unbounded}, by_ring}});
  CHECK(spent <= 1);
  CHECK(outcome.levels.back().gain_over_defaults == 2);
  CHECK(outcome.text().find("allreduce 4M by hier simple") != std::string::npos);
}

TEST_CASE_FIXTURE(Cluster, "a bad rule is mended on nodes of all sizes at once") {
  current =
      policy_before_defaults("- {collective: bcast, level: intra_node, component: p2p, algorithm: chain}\n");
  ask(COLLTOOL_BCAST, 7, {kibi, kibi});
  plan();
  cost = [](const Carrier&, const LevelStep&, const Choice& choice) {
    return choice == by_chain ? 5.0 : 1.0;
  };
  const LevelTask& task = tune(Level::intra_node, COLLTOOL_BCAST);
  REQUIRE(task.groups.size() == 2);
  for (const LevelTask::Group& group : task.groups)
    CHECK(task.spans_for(group, task.solution.spans) == Spans{{{kibi, kibi}, bench::native_choice}});
}

TEST_CASE_FIXTURE(Cluster, "a choice that slows another call with the same step is dropped") {
  ask(COLLTOOL_BCAST, 8, {kibi, kibi});
  ask(COLLTOOL_ALLREDUCE, 8, {kibi, kibi});
  plan();
  double in_allreduce = 0;
  SUBCASE("clearly") { in_allreduce = 3; }
  SUBCASE("but not by as little as noise") { in_allreduce = 2.02; }
  cost = [&](const Carrier& carrier, const LevelStep& step, const Choice& choice) {
    if (step.team.level != Level::intra_node || step.collective != COLLTOOL_BCAST) return 1.0;
    return choice != by_chain ? 2.0 : carrier.parent == &parents[0] ? 1.0 : in_allreduce;
  };
  const Choice kept = choice_at(tune(Level::intra_node, COLLTOOL_BCAST).solution.spans, kibi);
  CHECK(kept == (in_allreduce == 3 ? bench::native_choice : by_chain));
  CHECK(outcome.dropped_levels.size() == (in_allreduce == 3 ? 1 : 0));
}

TEST_CASE_FIXTURE(Cluster,
                  "a step that rules see no size of is left out when only some sizes are asked for") {
  ask(COLLTOOL_GATHER, 7, {kibi, kibi});
  plan();
  CHECK(tasks_for(Level::inter_node, COLLTOOL_GATHERV).size() == 1);
  plan(/*takes_all_sizes=*/false);
  CHECK(tasks_for(Level::inter_node, COLLTOOL_GATHERV).empty());
}

TEST_CASE_FIXTURE(Cluster, "one node, or one rank on each, has no levels to tune") {
  SUBCASE("one node") {}
  SUBCASE("one rank on each") { node_size = 1; }
  ask(COLLTOOL_ALLREDUCE, 4, {0, 64});
  plan();
  CHECK(!sightings.empty());
  CHECK(tasks.empty());
}

}  // namespace
}  // namespace colltool::tune
