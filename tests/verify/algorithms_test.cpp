// What the bundled planners promise beyond right results, which tests/cli/test_plan.py has verified.
#include <set>

#include "bundled.hpp"
#include "verify/matrix.hpp"

namespace colltool::test {
namespace {

using Order = verify::Placement::Order;

const auto& algorithms_in(const char* component) {
  return registry::process_registry().find_component(component)->algorithm_list;
}

verify::Traffic traffic_of(const verify::Problem& problem, const rules::Choice& choice) {
  const Bench bench(problem);
  verify::Traffic traffic;
  bench.verifier.check(bench.plans(choice), /*needs=*/0, &traffic);
  return traffic;
}

TEST_CASE("p2p has an algorithm with no preconditions that suits every call") {
  for (Collective collective : all_collectives) {
    const auto list = registry::process_registry().find_component("p2p")->algorithms_for(collective);
    CHECK(std::ranges::any_of(list, [](const registry::Algorithm* each) {
      const colltool_bounds& suits = each->suits;
      return each->needs == COLLTOOL_IGNORES_GROUP_OF &&
             (suits.min_ranks | suits.max_ranks | suits.min_bytes | suits.max_bytes) == 0;
    }));
  }
}

TEST_CASE("rounds, messages and bytes are those of the textbook") {
  struct Row {
    Collective collective;
    rules::Choice choice;
    uint64_t rounds, messages, bytes;
  };
  constexpr uint64_t n = 1024;
  const Row rows[] = {{COLLTOOL_BARRIER, {"p2p", "dissemination"}, 4, 64, 0},
                      {COLLTOOL_BARRIER, {"p2p", "dissemination", {{"radix", 4}}}, 2, 96, 0},
                      {COLLTOOL_BCAST, {"p2p", "knomial", {{"radix", 2}}}, 4, 15, 15 * n},
                      {COLLTOOL_BCAST, {"p2p", "chain", {{"segment", 256}, {"window", 4}}}, 15, 60, 15 * n},
                      {COLLTOOL_ALLREDUCE, {"p2p", "recursive_doubling"}, 4, 64, 64 * n},
                      {COLLTOOL_ALLREDUCE, {"p2p", "rabenseifner"}, 8, 128, 30 * n},
                      {COLLTOOL_ALLREDUCE, {"p2p", "ring"}, 30, 480, 30 * n},
                      {COLLTOOL_ALLGATHER, {"p2p", "recursive_doubling"}, 4, 64, 240 * n},
                      {COLLTOOL_ALLTOALL, {"p2p", "bruck"}, 4, 64, 512 * n},
                      {COLLTOOL_ALLTOALL, {"p2p", "pairwise", {{"window", 5}}}, 3, 240, 240 * n},
                      {COLLTOOL_REDUCE_SCATTER_BLOCK, {"p2p", "recursive_halving"}, 4, 64, 240 * n}};
  for (const Row& row : rows) {
    INFO(name_of(row.collective), " ", row.choice.algorithm);
    const verify::Traffic traffic = traffic_of({row.collective, 16, row.bytes == 0 ? 0 : n}, row.choice);
    CHECK(traffic.rounds == row.rounds);
    CHECK(traffic.within_nodes.messages == row.messages);
    CHECK(traffic.within_nodes.bytes == row.bytes);
  }
}

TEST_CASE("logarithmic plans stay small at a million ranks") {
  const std::set<std::string_view> logarithmic = {"knomial",       "binary_tree",        "chain",
                                                  "dissemination", "recursive_doubling", "recursive_halving",
                                                  "rabenseifner",  "scatter_allgather",  "bine",
                                                  "swing",         "swing_short",        "circulant",
                                                  "double_tree"};
  const plan::Layout layout({std::vector<int32_t>(1'000'000)});
  for (const registry::Algorithm& algorithm : algorithms_in("p2p")) {
    const bool is_bruck_allgather =
        algorithm.collective == COLLTOOL_ALLGATHER && algorithm.name == std::string("bruck");
    if (is_irregular(algorithm.collective) || (!logarithmic.contains(algorithm.name) && !is_bruck_allgather))
      continue;
    for (int rank : {0, 524'288, 999'999}) {
      const verify::RankCall call(
          {algorithm.collective, 1'000'000, algorithm.collective == COLLTOOL_BARRIER ? 0 : uint64_t{1} << 30},
          rank);
      const plan::Plan plan = plan::make_plan(algorithm.plan, layout.shape(rank, algorithm.needs), call.get(),
                                              algorithm.default_parameters().data());
      INFO(name_of(algorithm.collective), " ", algorithm.name);
      CHECK(plan.steps.size() <= 200);
      CHECK(plan.successors.size() <= 800);
    }
  }
}

TEST_CASE("a plan does not grow with its segments") {
  for (const char* component : {"p2p", "hier"}) {
    for (const registry::Algorithm& algorithm : algorithms_in(component)) {
      const auto& list = algorithm.parameter_list;
      if (std::none_of(list.begin(), list.end(),
                       [](const auto& each) { return each.name == std::string("segment"); }))
        continue;
      const auto size_at = [&](uint64_t bytes) {
        const Bench bench(
            {.collective = algorithm.collective, .ranks = 8, .bytes = bytes, .placement = {{4}}});
        const plan::Plan plan =
            bench.verifier.plan_for(bench.choose({component, algorithm.name, {{"segment", 64}}}), 4);
        CHECK(plan.segments >= bytes / 64 / 8);
        return std::tuple(plan.steps.size(), plan.successors.size(), plan.scratch_bytes,
                          plan.segment_scratch_bytes);
      };
      CHECK(size_at(4096) == size_at(uint64_t{1} << 33));
    }
  }
}

TEST_CASE("hier never puts a rank in more than 12 groups, whatever the calls") {
  for (Order order : {Order::block, Order::round_robin, Order::shuffled}) {
    std::vector<std::set<std::tuple<std::vector<int32_t>, int, int>>> groups(72);
    for (const registry::Algorithm& algorithm : algorithms_in("hier")) {
      for (int variant = 0; variant < 3; ++variant) {
        const Bench bench(
            {algorithm.collective,
             72,
             variant == 0 ? 8U : 4096U,
             has_root(algorithm.collective) ? variant * 29 : 0,
             false,
             variant != 1 || !is_reduction(algorithm.collective) || selection::needs_commutative(algorithm),
             1,
             false,
             {{36}, order, {2, 4, 8, 16, 32}}});
        const selection::Candidate chosen = bench.choose({"hier", algorithm.name});
        for (int rank : {0, 1, 2, 16, 32, 36, 71}) {
          for (const plan::Subgroup& group : bench.verifier.plan_for(chosen, rank).groups) {
            CHECK(group.members.size() > 1);
            groups[rank].emplace(group.members.values(), group.level, group.channel);
          }
        }
      }
    }
    CHECK(groups[0].size() >= 8);
    for (const auto& own : groups) CHECK(own.size() <= 12);
  }
}

TEST_CASE("hier crosses the network once for each other node") {
  for (Order order : {Order::block, Order::shuffled}) {
    for (Collective collective : {COLLTOOL_BCAST, COLLTOOL_REDUCE, COLLTOOL_GATHER, COLLTOOL_SCATTER}) {
      const verify::Problem problem{
          .collective = collective, .ranks = 20, .bytes = 8, .root = 7, .placement = {{3, 5}, order, {2}}};
      CHECK(traffic_of(problem, {"hier", "simple"}).between_nodes.messages == 5);
    }
  }
}

TEST_CASE("the sliced allreduce meets the bound on a node's bytes") {
  constexpr uint64_t n = 6 << 20;
  const verify::Problem problem{.collective = COLLTOOL_ALLREDUCE,
                                .ranks = 24,
                                .bytes = n,
                                .element_bytes = 8,
                                .placement = {{4}, Order::round_robin}};
  CHECK(traffic_of(problem, {"hier"}).busiest_node_bytes == 2 * n * 5 / 6);
}

// Hierarchical collectives are most often wrong where a node's ranks are not consecutive.
TEST_CASE("in place over three levels of ranks dealt round-robin") {
  for (const registry::Algorithm& algorithm : algorithms_in("hier")) {
    if (!verify::can_be_in_place(algorithm.collective)) continue;
    const Bench bench({algorithm.collective,
                       16,
                       96,
                       has_root(algorithm.collective) ? 11 : 0,
                       true,
                       true,
                       1,
                       false,
                       {{8}, Order::round_robin, {4}}});
    CHECK(bench.verdict(bench.plans({"hier", algorithm.name})) == std::string("right"));
  }
}

TEST_CASE("gathers and scatters at every root of shuffled nodes") {
  for (Collective collective : {COLLTOOL_GATHER, COLLTOOL_SCATTER, COLLTOOL_GATHERV, COLLTOOL_SCATTERV}) {
    for (const std::vector<int>& nodes : {std::vector{4, 4}, std::vector{3, 5}}) {
      for (int root = 0; root < 8; ++root) {
        const Bench bench(
            {collective, 8, 4, root, false, true, 1, is_irregular(collective), {nodes, Order::shuffled}});
        CHECK(bench.verdict(bench.plans({is_irregular(collective) ? "p2p" : "hier"})) ==
              std::string("right"));
      }
    }
  }
}

TEST_CASE("the root of a gatherv may have more room for its own block than it sends") {
  const colltool_block blocks[] = {{0, 16}, {16, 16}};
  const colltool_call call{sizeof call, COLLTOOL_GATHERV, 0, 0, 1, 1, 8, nullptr, blocks};
  const verify::Layout layout(verify::place_ranks({}, 2));
  for (const auto* algorithm :
       registry::process_registry().find_component("p2p")->algorithms_for(COLLTOOL_GATHERV)) {
    const plan::Plan plan = plan::make_plan(algorithm->plan, layout.shape(0, algorithm->needs), call,
                                            algorithm->default_parameters().data());
    CHECK(plan.steps.back().kind == plan::StepKind::copy);
    CHECK(plan.steps.back().bytes == 8);
  }
}

TEST_CASE("the matrix varies all that it claims to") {
  const auto* pipelined =
      registry::process_registry().find_component("hier")->find(COLLTOOL_REDUCE, "pipeline");
  std::set<std::tuple<int, bool, bool, std::vector<int>, Order>> settings;
  std::set<std::pair<std::string, int64_t>> parameters;
  for (const verify::Case& each : verify::cases_for(*pipelined, 9, false)) {
    const verify::Problem& p = each.problem;
    settings.emplace(p.root, p.in_place, p.commutative, p.placement.node_sizes, p.placement.order);
    parameters.insert(each.choice.parameters.begin(), each.choice.parameters.end());
  }
  CHECK(settings.size() == 4 * 2 * 2 * 9);
  CHECK(parameters.size() == 6 + 6 + 2);
}

TEST_CASE("placements") {
  using Levels = std::vector<std::vector<int32_t>>;
  CHECK(verify::place_ranks({{1, 3}}, 6) == Levels{{0, 1, 1, 1, 2, 3}});
  CHECK(verify::place_ranks({{4}, Order::round_robin, {2}}, 7) ==
        Levels{{0, 1, 0, 1, 2, 3, 2}, {0, 1, 0, 1, 0, 1, 0}});
}

}  // namespace
}  // namespace colltool::test
