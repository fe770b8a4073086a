// The facts for which p2p's algorithms for many nodes are chosen: peers, rounds, bytes and the order of
// sends.
#include <set>

#include "bundled.hpp"

namespace colltool::test {
namespace {

using Ranks = std::vector<int>;

rules::Choice with_radix(const char* algorithm, int radix) { return {"p2p", algorithm, {{"radix", radix}}}; }

verify::Traffic verified_traffic(const verify::Problem& problem, const rules::Choice& choice) {
  const Bench bench(problem);
  const selection::Candidate chosen = bench.choose(choice);
  verify::Traffic traffic;
  bench.verifier.check(bench.verifier.plan_all(chosen), chosen.algorithm->needs, &traffic);
  return traffic;
}

plan::Plan plan_of(const verify::Problem& problem, const rules::Choice& choice, int rank) {
  const Bench bench(problem);
  return bench.verifier.plan_for(bench.choose(choice), rank);
}

Ranks peers_in(const plan::Plan& plan, plan::StepKind kind = plan::StepKind::send) {
  Ranks peers;
  for (const plan::Step& step : plan.steps) {
    if (step.kind == kind) peers.push_back(step.peer);
  }
  return peers;
}

uint64_t bytes_sent(const plan::Plan& plan) {
  uint64_t bytes = 0;
  for (const plan::Step& step : plan.steps) bytes += step.kind == plan::StepKind::send ? step.bytes : 0;
  return bytes;
}

// The targets, by how many sends must end one after another before theirs may start.
std::vector<Ranks> waves_of(const plan::Plan& plan) {
  std::vector<Ranks> waves;
  std::vector<size_t> wave_of(plan.steps.size());
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const plan::Step& step = plan.steps[index];
    size_t after = wave_of[index];
    if (step.kind == plan::StepKind::send) {
      waves.resize(std::max(waves.size(), ++after));
      waves[after - 1].push_back(step.peer);
    }
    for (uint32_t at = 0; at < step.successor_count; ++at) {
      size_t& next = wave_of[plan.successors[step.first_successor + at]];
      next = std::max(next, after);
    }
  }
  return waves;
}

TEST_CASE("Swing meets the ranks 1, -1, 3, -5, 11 places away, with one message each") {
  const verify::Problem problem{COLLTOOL_ALLREDUCE, 32, 1024};
  CHECK(peers_in(plan_of(problem, {"p2p", "swing_short"}, 0)) == Ranks{1, 31, 3, 27, 11});
  CHECK(peers_in(plan_of(problem, {"p2p", "swing"}, 7)) == Ranks{6, 8, 4, 12, 28, 28, 12, 4, 8, 6});
  // 24 ranks take three steps of Swing, and two rounds among the three that share a part.
  CHECK(peers_in(plan_of({COLLTOOL_ALLREDUCE, 24, 8}, {"p2p", "swing_short"}, 0)) == Ranks{1, 23, 3, 16, 16});
}

TEST_CASE("a Bine tree takes Swing's steps backwards, from any root") {
  CHECK(peers_in(plan_of({COLLTOOL_BCAST, 16, 8}, {"p2p", "bine"}, 0)) == Ranks{11, 3, 15, 1});
  CHECK(peers_in(plan_of({COLLTOOL_BCAST, 16, 8, 5}, {"p2p", "bine"}, 0)) == Ranks{13, 1, 15});
  CHECK(verified_traffic({COLLTOOL_BCAST, 100, 8192, 9}, {"p2p", "bine"}).rounds == 7);
  CHECK(verified_traffic({COLLTOOL_BCAST, 33, 8192, 9}, {"p2p", "bine"}).rounds == 6);
}

TEST_CASE("off powers of two, circulant and Swing send the least bytes in ceil(log2 p) rounds") {
  for (const auto& [ranks, log] : {std::pair{11, 4U}, std::pair{24, 5U}}) {
    const uint64_t block = 8, all = block * ranks, least = block * ranks * (ranks - 1);
    struct Row {
      Collective collective;
      const char* algorithm;
      uint64_t size, most_rounds, bytes;
    };
    const Row rows[] = {{COLLTOOL_REDUCE_SCATTER_BLOCK, "circulant", block, log, least},
                        {COLLTOOL_ALLGATHER, "circulant", block, log, least},
                        {COLLTOOL_ALLREDUCE, "circulant", all, 2 * log, 2 * least},
                        {COLLTOOL_ALLREDUCE, "swing", all, 2 * log, 2 * least},
                        {COLLTOOL_ALLREDUCE, "swing_short", block, log, block * ranks * log}};
    for (const Row& row : rows) {
      INFO(name_of(row.collective), " ", std::string(row.algorithm), " on ", ranks);
      const verify::Traffic traffic =
          verified_traffic({row.collective, ranks, row.size}, {"p2p", row.algorithm});
      CHECK(traffic.rounds <= row.most_rounds);
      CHECK(traffic.within_nodes.bytes == row.bytes);
      // Short bundles that wrap are still one message.
      CHECK(traffic.within_nodes.messages == ranks * row.most_rounds);
    }
  }
}

TEST_CASE("a long circulant call copies only one block") {
  for (Collective collective : {COLLTOOL_REDUCE_SCATTER_BLOCK, COLLTOOL_ALLGATHER}) {
    for (const plan::Plan& plan : Bench({collective, 11, 4096}).plans({"p2p", "circulant"})) {
      uint64_t copied = 0;
      for (const plan::Step& step : plan.steps) copied += step.kind == plan::StepKind::copy ? step.bytes : 0;
      CHECK(copied == 4096);
    }
  }
}

TEST_CASE("no rank of a long bcast sends the message twice over, whatever the root") {
  constexpr uint64_t n = 18 << 12;
  for (const char* algorithm : {"scatter_allgather", "swing"}) {
    const auto plans = Bench({COLLTOOL_BCAST, 18, n, 17}).plans({"p2p", algorithm});
    for (size_t rank = 0; rank < plans.size(); ++rank)
      CHECK(bytes_sent(plans[rank]) <= (rank == 17 ? 2 * n : 3 * n / 2));
  }
}

TEST_CASE("in the double tree no rank has more than two children, and from 8 ranks on no edge is shared") {
  for (int ranks : {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 17, 24, 33}) {
    INFO(ranks, " ranks");
    const auto plans = Bench({COLLTOOL_BCAST, ranks, 64, ranks / 3}).plans({"p2p", "double_tree"});
    std::set<std::pair<int, int>> edges;
    for (int rank = 0; rank < ranks; ++rank) {
      CHECK(bytes_sent(plans[rank]) <= 64);
      CHECK(peers_in(plans[rank]).size() <= 2);
      for (int child : peers_in(plans[rank])) edges.emplace(std::min(rank, child), std::max(rank, child));
    }
    CHECK((ranks < 8 || std::ssize(edges) == 2 * (ranks - 1)));
  }
}

TEST_CASE("the double tree's allreduce is a pipeline") {
  const rules::Choice choice{"p2p", "double_tree", {{"segment", 8}, {"window", 16}}};
  // 16 segments in each half go up and down four levels together.
  CHECK(verified_traffic({COLLTOOL_ALLREDUCE, 16, 256}, choice).rounds == 8);
}

TEST_CASE("long sends go down a tree one round at a time, and short ones at once") {
  using Waves = std::vector<Ranks>;
  constexpr uint64_t MiB = 1 << 20;
  const auto waves = [](Collective collective, uint64_t bytes, const rules::Choice& choice, int rank = 0) {
    return waves_of(plan_of({collective, 16, bytes}, choice, rank));
  };
  CHECK(waves(COLLTOOL_BCAST, MiB, with_radix("knomial", 2)) == Waves{{8}, {4}, {2}, {1}});
  CHECK(waves(COLLTOOL_BCAST, MiB, with_radix("knomial", 2), 8) == Waves{{12}, {10}, {9}});
  CHECK(waves(COLLTOOL_BCAST, MiB, with_radix("knomial", 4)) == Waves{{12, 8, 4}, {3, 2, 1}});
  CHECK(waves(COLLTOOL_BCAST, 4095, with_radix("knomial", 2)) == Waves{{8, 4, 2, 1}});
  CHECK(waves(COLLTOOL_BCAST, MiB, {"p2p", "bine"}) == Waves{{11}, {3}, {15}, {1}});
  CHECK(waves(COLLTOOL_BCAST, MiB, {"p2p", "bine", {{"segment", 1024}}}) == Waves{{11, 3, 15, 1}});
  CHECK(waves(COLLTOOL_ALLREDUCE, MiB, with_radix("knomial", 2)) == Waves{{8}, {4}, {2}, {1}});
  CHECK(waves(COLLTOOL_SCATTER, 1024, with_radix("knomial", 2)) == Waves{{8}, {4, 2, 1}});
  CHECK(waves(COLLTOOL_BCAST, MiB, {"p2p", "swing"}) == Waves{{1}, {15}, {3}, {11}, {11}, {3}, {15}, {1}});
  CHECK(waves(COLLTOOL_BCAST, MiB, {"p2p", "scatter_allgather"}).size() == 4 + 4);
  CHECK(waves(COLLTOOL_BCAST, MiB, {"p2p", "scatter_ring"}).size() == 4 + 15);

  // The order holds within a segment, and those of a window still travel together.
  const rules::Choice pipelined{"p2p", "knomial", {{"radix", 2}, {"segment", MiB / 4}, {"window", 4}}};
  CHECK(waves(COLLTOOL_BCAST, MiB, pipelined) == Waves{{8}, {4}, {2}, {1}});
  CHECK(verified_traffic({COLLTOOL_BCAST, 16, MiB}, pipelined).rounds == 4);
}

TEST_CASE("a wide radix takes ceil(log_k p) rounds for any p") {
  const std::pair<Collective, const char*> wide[] = {{COLLTOOL_ALLREDUCE, "recursive_doubling"},
                                                     {COLLTOOL_SCAN, "recursive_doubling"},
                                                     {COLLTOOL_EXSCAN, "recursive_doubling"},
                                                     {COLLTOOL_ALLGATHER, "bruck"},
                                                     {COLLTOOL_ALLGATHERV, "bruck"},
                                                     {COLLTOOL_REDUCE_SCATTER_BLOCK, "circulant"}};
  for (const auto& [collective, algorithm] : wide) {
    for (const auto& [ranks, radix, rounds] : {std::array{23, 5, 2}, std::array{24, 4, 3}}) {
      INFO(name_of(collective), " on ", ranks);
      CHECK(verified_traffic({collective, ranks, 8}, with_radix(algorithm, radix)).rounds <= rounds);
    }
  }
}

TEST_CASE("an allreduce mixes radixes, and ranks left over cost the others one more send") {
  const auto most_sends = [](int ranks, int radix) {
    size_t most = 0;
    for (const plan::Plan& plan :
         Bench({COLLTOOL_ALLREDUCE, ranks, 8}).plans(with_radix("recursive_doubling", radix)))
      most = std::max(most, peers_in(plan).size());
    return most;
  };
  CHECK(most_sends(24, 8) == 3 + 5);
  CHECK(most_sends(100, 8) == 3 + 4 + 4);
  CHECK(most_sends(23, 8) == 3 + 4 + 1);
}

}  // namespace
}  // namespace colltool::test
