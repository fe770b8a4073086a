// What hier's algorithms promise beyond right results.
#include "bundled.hpp"

namespace colltool::test {
namespace {

using Members = std::vector<std::vector<int32_t>>;

// Also verifies the plans.
verify::Traffic hier_traffic(const verify::Problem& problem, const char* algorithm,
                             const decltype(rules::Choice::parameters)& parameters = {}) {
  const Bench bench(problem);
  verify::Traffic traffic;
  bench.verifier.check(bench.plans({"hier", algorithm, parameters}), /*needs=*/0, &traffic);
  return traffic;
}

plan::Plan hier_plan(const verify::Problem& problem, const rules::Choice& choice, int rank = 0) {
  const Bench bench(problem);
  return bench.verifier.plan_for(bench.choose(choice), rank);
}

Members members_of_steps(const plan::Plan& plan) {
  Members members;
  for (const plan::SubgroupCall& call : plan.subgroup_calls)
    members.push_back(plan.groups[call.group].members.values());
  return members;
}

TEST_CASE("an alltoall sends one message for each pair of nodes, or one in each lane") {
  for (auto order : {verify::Placement::Order::block, verify::Placement::Order::shuffled}) {
    for (int ranks : {20, 17}) {  // five nodes, of which the last may be partly filled
      const verify::Problem problem{
          .collective = COLLTOOL_ALLTOALL, .ranks = ranks, .bytes = 100, .placement = {{4}, order}};
      CHECK(hier_traffic(problem, "lanes").between_nodes.messages == (ranks == 20 ? 4 * 20 : 20));
      for (int leaders : {0, 1, 3}) {
        const verify::Traffic traffic = hier_traffic(problem, "leaders", {{"leaders", leaders}});
        CHECK(traffic.between_nodes.messages == 20);
        CHECK(traffic.busiest_node_bytes == 100 * 4 * (ranks - 4));
      }
    }
  }
}

TEST_CASE("an alltoallv bundles the blocks that fit their slots, and no others") {
  const auto messages = [](uint64_t bytes) {
    return hier_traffic({.collective = COLLTOOL_ALLTOALLV, .ranks = 12, .bytes = bytes, .placement = {{4}}},
                        "leaders", {{"slot", 40}})
        .between_nodes.messages;
  };
  CHECK(messages(40) == 6);
  CHECK(messages(41) == 6 + 12 * 8);
}

TEST_CASE("an alltoall takes more leaders, or none, rather than too much memory") {
  const auto scratch = [](std::vector<int> nodes, int ranks, uint64_t bytes) {
    return hier_plan({.collective = COLLTOOL_ALLTOALL,
                      .ranks = ranks,
                      .bytes = bytes,
                      .placement = {std::move(nodes)}},
                     {"hier", "leaders", {{"leaders", 1}}})
        .scratch_bytes;
  };
  CHECK(scratch({8}, 64, 64) == 2 * 8 * 64 * 64);
  CHECK(scratch({16}, 512, 16384) == 4 * 512 * 16384);
  CHECK(scratch({128}, 256, 16384) == 256 * 16384);
  CHECK(scratch({128}, 255, 16384) == 0);
  CHECK(scratch({8}, 64, 16385) == 0);
}

TEST_CASE("long allgathers and reduce-scatters send each node's blocks once") {
  constexpr uint64_t block = 32 << 10;
  for (Collective collective : {COLLTOOL_ALLGATHER, COLLTOOL_REDUCE_SCATTER_BLOCK}) {
    for (const char* algorithm : {"ring", "sliced"}) {
      const verify::Problem problem{
          .collective = collective, .ranks = 68, .bytes = block, .placement = {{2}}};
      CHECK(hier_traffic(problem, algorithm).busiest_node_bytes == 66 * block);
    }
  }
}

TEST_CASE("a ring allgather doubles up to a batch, and nothing waits for a node to share one") {
  const plan::Plan plan =
      hier_plan({.collective = COLLTOOL_ALLGATHER, .ranks = 32, .bytes = 8, .placement = {{2}}},
                {"hier", "ring", {{"batch", 64}}});
  std::vector<uint64_t> shared;
  for (const plan::Step& step : plan.steps) {
    if (step.kind != plan::StepKind::collective ||
        plan.subgroup_calls[step.peer].collective != COLLTOOL_BCAST)
      continue;
    shared.push_back(step.bytes);
    CHECK(step.successor_count == 0);
  }
  CHECK(shared == std::vector<uint64_t>{16, 32, 64, 64, 64});
}

TEST_CASE("several leaders are spread over the node") {
  for (Collective collective : {COLLTOOL_BCAST, COLLTOOL_REDUCE, COLLTOOL_ALLREDUCE}) {
    std::vector<int> leaders;
    for (int rank = 0; rank < 8; ++rank) {
      const plan::Plan plan =
          hier_plan({.collective = collective, .ranks = 16, .bytes = 96, .placement = {{8}}},
                    {"hier", "sliced", {{"leaders", 2}, {"chunks", 3}}}, rank);
      const Members members = members_of_steps(plan);
      if (std::ranges::count(members, std::vector{rank, rank + 8}) == 3) leaders.push_back(rank);
    }
    CHECK(leaders == std::vector{0, 4});
  }
}

TEST_CASE("a bcast from a leader serves the network first") {
  const auto steps = [](int root) {
    return members_of_steps(
        hier_plan({.collective = COLLTOOL_BCAST, .ranks = 4, .bytes = 8, .root = root, .placement = {{2}}},
                  {"hier", "simple"}));
  };
  CHECK(steps(0) == Members{{0, 2}, {0, 1}});
  CHECK(steps(1) == Members{{0, 1}, {0, 2}});
}

TEST_CASE("the first rank of an exscan, which may have no recv buffer, gives none to a step") {
  for (int node_size : {1, 2}) {
    const plan::Plan plan =
        hier_plan({.collective = COLLTOOL_EXSCAN, .ranks = 4, .bytes = 8, .placement = {{node_size}}},
                  {"hier", "simple"});
    REQUIRE(!plan.steps.empty());
    for (const plan::Step& step : plan.steps) CHECK(step.to.buffer == COLLTOOL_SCRATCH);
  }
}

TEST_CASE("switches are a level only on request, and only if operands stay in order") {
  const rules::Choice by_switch{"hier", "simple", {{"switches", 1}}};
  verify::Problem problem{.collective = COLLTOOL_REDUCE,
                          .ranks = 12,
                          .bytes = 8,
                          .commutative = false,
                          .placement = {.node_sizes = {2}, .switch_sizes = {3, 1}}};
  CHECK(members_of_steps(hier_plan(problem, by_switch)) == Members{{0, 1}, {0, 2, 4}, {0, 6, 8}});
  CHECK(members_of_steps(hier_plan(problem, {"hier", "simple"})) == Members{{0, 1}, {0, 2, 4, 6, 8, 10}});

  // Each node is a run of ranks, but the switches are interleaved.
  problem.placement = {{1}, verify::Placement::Order::shuffled, {}, {4}};
  CHECK(members_of_steps(hier_plan(problem, by_switch)).size() == 1);
  problem.commutative = true;
  CHECK(members_of_steps(hier_plan(problem, by_switch)).size() == 2);
  for (Collective collective :
       {COLLTOOL_ALLREDUCE, COLLTOOL_SCAN, COLLTOOL_ALLGATHER, COLLTOOL_REDUCE_SCATTER_BLOCK}) {
    problem.collective = collective;
    const Bench bench(problem);
    CHECK(bench.verdict(bench.plans(by_switch)) == std::string("right"));
  }
}

}  // namespace
}  // namespace colltool::test
