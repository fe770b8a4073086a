// Faults planted in plans that are otherwise right.
#include "bundled.hpp"
#include "plan/planned.hpp"

namespace colltool::test {
namespace {

using plan::Plan;
using plan::Step;
using plan::StepKind;
using plugin::Builder;
using plugin::Place;
using plugin::recv_buffer;
using plugin::send_buffer;
using Plans = std::vector<Plan>;

#define CHECK_NAMES(verdict, start)                 \
  do {                                              \
    const std::string found = verdict;              \
    CHECK_MESSAGE(found.starts_with(start), found); \
  } while (false)

verify::Problem allreduce_on(int ranks, bool commutative = true) {
  return {.collective = COLLTOOL_ALLREDUCE,
          .ranks = ranks,
          .bytes = 64,
          .commutative = commutative,
          .element_bytes = 8};
}

Step& first_step(Plan& plan, StepKind kind) {
  return *std::find_if(plan.steps.begin(), plan.steps.end(),
                       [&](const Step& step) { return step.kind == kind; });
}

std::string after_change(const verify::Problem& problem, const rules::Choice& choice,
                         const std::function<void(Plans&)>& change) {
  const Bench bench(problem);
  Plans plans = bench.plans(choice);
  REQUIRE(bench.verdict(plans) == std::string("right"));
  change(plans);
  return bench.verdict(plans);
}

std::string verdict_on(const verify::Problem& problem, const Writer& write) {
  Plans plans(problem.ranks);
  for (int rank = 0; rank < problem.ranks; ++rank)
    plans[rank] = planned(write, verify::RankCall(problem, rank).get(), problem.ranks, rank);
  return Bench(problem).verdict(plans);
}

TEST_CASE("a missing dependency") {
  CHECK_NAMES(after_change(allreduce_on(4), {"p2p", "ring"},
                           [](Plans& plans) {
                             Step& receive = first_step(plans[2], StepKind::recv);
                             --plans[2].steps[plans[2].successors[receive.first_successor++]].dependencies;
                             --receive.successor_count;
                           }),
              "hazard: rank 2: step 2 (reduce 16 B");
}

TEST_CASE("scratch that two segments in flight share") {
  verify::Problem problem = allreduce_on(2);
  problem.in_place = true;
  CHECK_NAMES(after_change(problem, {"p2p", "knomial", {{"segment", 16}, {"window", 2}}},
                           [](Plans& plans) { plans[0].segment_scratch_bytes = 0; }),
              "hazard: rank 0: step 0 of segment 1");
}

TEST_CASE("a swapped operand") {
  const auto swap_on = [](int rank) {
    return [rank](Plans& plans) {
      Step& step = first_step(plans[rank], StepKind::reduce);
      std::swap(step.from, step.right);
    };
  };
  CHECK_NAMES(after_change(allreduce_on(4, false), {"p2p", "knomial"}, swap_on(2)),
              "operand-order: rank 0: recv+0");
  CHECK_NAMES(after_change(allreduce_on(4), {"p2p", "knomial"}, swap_on(2)), "right");
  CHECK_NAMES(after_change(allreduce_on(4), {"p2p", "recursive_doubling"}, swap_on(1)),
              "association: rank 1: recv+0");
}

TEST_CASE("an algorithm for exact operations may combine in another order on each rank") {
  const Bench bench(allreduce_on(4));
  Plans plans = bench.plans({"p2p", "recursive_doubling"});
  Step& step = first_step(plans[1], StepKind::reduce);
  std::swap(step.from, step.right);
  CHECK_NAMES(bench.verdict(plans), "association");
  CHECK_NAMES(bench.verdict(plans, COLLTOOL_NEEDS_EXACT), "right");
}

TEST_CASE("a wrong offset") {
  const auto shift_send = [](Plans& plans) { first_step(plans[1], StepKind::send).from.offset += 8; };
  CHECK_NAMES(after_change(allreduce_on(4), {"p2p", "ring"}, shift_send),
              "wrong-offset: rank 2: step 2 (reduce");
  CHECK_NAMES(after_change({COLLTOOL_ALLTOALL, 4, 8}, {"p2p", "pairwise"}, shift_send),
              "wrong-offset: rank 2: recv+8 comes from byte 24 of the input, not from byte 16");
}

TEST_CASE("a reduction of the right bytes, cut in the middle of an element") {
  const auto with_middle_at = [](int offset) {
    return verdict_on(allreduce_on(2), [=](Builder& b) {
      const Place theirs = b.scratch(64), middle = b.scratch(8);
      b.recv(1 - b.rank, theirs, 64);
      b.send(1 - b.rank, send_buffer, 64);
      const Place left = b.rank == 0 ? send_buffer : theirs, right = b.rank == 0 ? theirs : send_buffer;
      b.reduce(recv_buffer, left, right, 64);
      b.reduce(middle, left + offset, right + offset, 8);
      b.copy(recv_buffer + offset, middle, 8);
    });
  };
  CHECK_NAMES(with_middle_at(24), "right");
  CHECK_NAMES(with_middle_at(28), "wrong-offset: rank 1: step 3 (reduce 8 B");
}

TEST_CASE("a cyclic wait") {
  const std::string verdict = verdict_on({COLLTOOL_BARRIER, 3}, [](Builder& b) {
    b.send((b.rank + 1) % 3, {}, 0);
    b.fence();
    b.recv((b.rank + 2) % 3, {}, 0);
  });
  CHECK_NAMES(verdict, "deadlock: ");
  for (const char* part : {"rank 0's step 0 (send", "rank 1's step 1 (receive", "rank 2's step 0 (send"}) {
    CHECK(verdict.find(part) != std::string::npos);
  }
}

TEST_CASE("a wait that arises only from the order of a stream") {
  CHECK_NAMES(verdict_on({COLLTOOL_ALLGATHER, 2, 8},
                         [](Builder& b) {
                           if (b.rank == 0) {
                             b.recv(1, recv_buffer, 8);
                             b.send(1, recv_buffer, 8);
                             b.send(1, send_buffer, 8);
                           } else {
                             b.recv(0, recv_buffer, 8);
                             b.recv(0, recv_buffer + 8, 8);
                             b.send(0, recv_buffer + 8, 8);
                           }
                         }),
              "deadlock: ");
}

TEST_CASE("messages with no partner of their size") {
  const auto lone = [](bool sends) {
    return verdict_on({COLLTOOL_BARRIER, 2}, [=](Builder& b) {
      if (b.rank == 1) sends ? b.send(0, {}, 0) : b.recv(0, {}, 0);
    });
  };
  CHECK_NAMES(lone(true), "unmatched: rank 1: no receive matches step 0");
  CHECK_NAMES(lone(false), "unmatched: rank 1: no send matches step 0");
  const auto shorten = [](Plans& plans) { first_step(plans[1], StepKind::recv).bytes -= 8; };
  CHECK_NAMES(after_change({COLLTOOL_BCAST, 2, 64}, {"p2p", "linear"}, shorten),
              "unmatched: rank 0: step 0 (send 64 B");
  CHECK_NAMES(after_change({COLLTOOL_BCAST, 2, 64}, {"p2p", "chain", {{"segment", 8}}}, shorten),
              "unmatched: rank 0: no receive matches step 0 of segment 7");
}

TEST_CASE("results that are incomplete, doubled or made of nothing") {
  CHECK_NAMES(verdict_on(allreduce_on(2), [](Builder&) {}), "wrong-result: rank 0: recv+0 is never written");
  CHECK_NAMES(verdict_on(allreduce_on(2), [](Builder& b) { b.copy(recv_buffer, send_buffer, 64); }),
              "wrong-result: rank 0: recv+0 holds the input of rank 0");
  CHECK_NAMES(
      verdict_on(allreduce_on(2), [](Builder& b) { b.reduce(recv_buffer, send_buffer, send_buffer, 64); }),
      "wrong-result: rank 0: recv+0 holds 2 inputs");
  CHECK_NAMES(verdict_on(allreduce_on(1), [](Builder& b) { b.copy(recv_buffer, send_buffer, 56); }),
              "wrong-result: rank 0: recv+56");
  CHECK_NAMES(verdict_on(allreduce_on(1), [](Builder& b) { b.copy(recv_buffer, b.scratch(64), 64); }),
              "uninitialized: rank 0: step 0");
}

TEST_CASE("padding may travel, but must not be used") {
  const auto with_padding = [](void (*use)(Builder&, Place, Place)) {
    return [use](Builder& b) {
      const Place sent = b.scratch(128), received = b.scratch(128);
      b.copy(sent, send_buffer, 64);
      b.send(1 - b.rank, sent, 128);
      b.recv(1 - b.rank, received, 128);
      b.rank == 0 ? b.reduce(recv_buffer, sent, received, 64) : b.reduce(recv_buffer, received, sent, 64);
      if (b.rank == 1) use(b, received, received + 64);
    };
  };
  CHECK_NAMES(verdict_on(allreduce_on(2), with_padding([](Builder& b, Place data, Place padding) {
                           b.copy(data, padding, 64);
                         })),
              "right");
  const std::string fault =
      "uninitialized: rank 0: step 1 (send 128 B from scratch+0 to rank 1) reads scratch+64,";
  CHECK_NAMES(verdict_on(allreduce_on(2), with_padding([](Builder& b, Place, Place padding) {
                           b.copy(recv_buffer, padding, 8);
                         })),
              fault);
  CHECK_NAMES(verdict_on(allreduce_on(2), with_padding([](Builder& b, Place data, Place padding) {
                           b.reduce(data, data, padding, 64);
                         })),
              fault);
}

TEST_CASE("a write into a gap between blocks") {
  const verify::Problem problem{.collective = COLLTOOL_GATHERV, .ranks = 6, .bytes = 16, .uneven = true};
  CHECK_NAMES(after_change(problem, {"p2p", "linear"},
                           [&](Plans& plans) {
                             Step extra = first_step(plans[0], StepKind::recv);
                             const colltool_place gap{
                                 COLLTOOL_RECV_BUFFER,
                                 verify::RankCall(problem, 0).get().recv_blocks[3].offset - 8};
                             ++first_step(plans[0], StepKind::recv).successor_count;
                             first_step(plans[0], StepKind::recv).first_successor = 0;
                             plans[0].successors = {static_cast<uint32_t>(plans[0].steps.size())};
                             plans[0].steps.push_back({StepKind::copy, -1, gap, extra.to, {}, 8, 1});
                           }),
              "stray-write: rank 0");
}

TEST_CASE("a barrier that holds only if sends wait") {
  const auto fan_in = [](Builder& b) {
    for (int peer = 1; b.rank == 0 && peer < b.ranks; ++peer) b.recv(peer, {}, 0);
    if (b.rank != 0) b.send(0, {}, 0);
  };
  CHECK_NAMES(verdict_on({COLLTOOL_BARRIER, 2}, fan_in),
              "early-exit: rank 1 can leave the barrier before rank 0");
  CHECK_NAMES(verdict_on({COLLTOOL_BARRIER, 70},
                         [&](Builder& b) {
                           for (int peer = 1; b.rank == 0 && peer < 69; ++peer) b.recv(peer, {}, 0);
                           if (b.rank != 0 && b.rank != 69) b.send(0, {}, 0);
                           b.fence();
                           for (int peer = 1; b.rank == 0 && peer < 70; ++peer) b.send(peer, {}, 0);
                           if (b.rank != 0) b.recv(0, {}, 0);
                         }),
              "early-exit: rank 0 can leave the barrier before rank 69");
}

TEST_CASE("faults in subgroup steps") {
  verify::Problem problem = allreduce_on(4);
  problem.placement = {{2}, verify::Placement::Order::round_robin};
  const rules::Choice simple{"hier", "simple"};
  CHECK_NAMES(after_change(problem, simple, [](Plans& plans) { plans[2].subgroup_calls[0].root = 1; }),
              "unmatched: rank 2: step 0 (reduce on group 0");
  CHECK_NAMES(
      after_change(problem, simple, [](Plans& plans) { plans[2].steps.back().kind = StepKind::fence; }),
      "unmatched: rank 0: only 1 of the 2 members");

  const Plans by_node = Bench(problem).plans(simple);
  problem.commutative = false;
  CHECK_NAMES(Bench(problem).verdict(by_node), "operand-order");

  // Each of these broadcasts would finish if it did not synchronize.
  CHECK_NAMES(verdict_on({COLLTOOL_BCAST, 3, 8},
                         [](Builder& b) {
                           if (b.rank == 2) b.recv(1, {}, 0);
                           b.collective(b.group(std::array{0, 1, 2}, COLLTOOL_INTRA_NODE),
                                        {.collective = COLLTOOL_BCAST, .bytes = 8}, {}, recv_buffer, true);
                           if (b.rank == 1) b.send(2, {}, 0);
                         }),
              "deadlock");
}

}  // namespace
}  // namespace colltool::test
