#include <doctest/doctest.h>

#include <bitset>
#include <random>

#include "base/error.hpp"
#include "plan/describe.hpp"
#include "planned.hpp"

namespace colltool::test {
namespace {

using plan::Plan;
using plan::StepKind;
using plugin::Builder;
using plugin::Place;
using plugin::recv_buffer;
using plugin::send_buffer;
using Bits = std::bitset<64>;

constexpr colltool_call allreduce_call{sizeof(colltool_call), COLLTOOL_ALLREDUCE, 0, 0, 1, 4, 64};
constexpr int32_t pair[] = {1, 0};

Plan built(const Writer& write, const colltool_call& call = allreduce_call) {
  return planned(write, call, 4, 0);
}

TEST_CASE("short copies at even distances become one step, if the planner asks") {
  const auto copies = [](bool joins) {
    return built([=](Builder& b) {
      if (joins) b.join_copies();
      b.copy(recv_buffer + 60, send_buffer + 4, 4);
      for (int at = 0; at < 5; ++at) b.copy(recv_buffer + (32 - 8 * at), send_buffer + 4 * at, 4);
      b.send(1, recv_buffer + 8, 4);
      for (int at = 0; at < 3; ++at) b.copy(recv_buffer + (40 + 4 * at), send_buffer + 4 * at, 4);
    });
  };
  CHECK(copies(false).steps.size() == 10);
  const Plan plan = copies(true);
  REQUIRE(plan.steps.size() == 6);
  CHECK(describe(plan, plan.steps[1]) == "copy 5 times 4 B from send+0 (every 4) to recv+32 (every -8)");
  CHECK(plan.steps[2].dependencies == 1);
}

// For each step, all that must finish before it starts.
std::vector<Bits> ancestors(const Plan& plan) {
  std::vector<Bits> before(plan.steps.size());
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    for (uint32_t k = 0; k < plan.steps[i].successor_count; ++k) {
      before[plan.successors[plan.steps[i].first_successor + k]] |= Bits(before[i]).set(i);
    }
  }
  return before;
}

std::string refusal_of(const Writer& write, const colltool_call& call = allreduce_call) {
  try {
    built(write, call);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

#define CHECK_REFUSED(text, ...)                                             \
  do {                                                                       \
    const std::string refusal = refusal_of([](Builder& b) { __VA_ARGS__; }); \
    CHECK_MESSAGE(refusal.find(text) != std::string::npos, refusal);         \
  } while (false)

TEST_CASE("steps wait for exactly those with which they share bytes, directly or not") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Bits> touched, written;
    const Plan plan = built([&](Builder& b) {
      for (int step = 0; step < 40; ++step) {
        const size_t offset = random() % 64, bytes = 1 + random() % std::min<size_t>(64 - offset, 12);
        const bool writes = random() % 3 == 0;
        writes ? b.recv(1, recv_buffer + offset, bytes) : b.send(1, recv_buffer + offset, bytes);
        touched.push_back(Bits().set() >> (64 - bytes) << offset);
        written.push_back(writes ? touched.back() : Bits());
      }
    });
    std::vector<Bits> expected(touched.size());
    for (size_t later = 0; later < touched.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (((touched[earlier] & written[later]) | (written[earlier] & touched[later])).any()) {
          expected[later] |= Bits(expected[earlier]).set(earlier);
        }
      }
    }
    REQUIRE(ancestors(plan) == expected);
  }
}

TEST_CASE("a fence orders all steps, and costs a step only where several are open") {
  const Plan plan = built([](Builder& b) {
    b.fence();
    b.send(1, {}, 0);
    b.recv(1, {}, 0);
    b.fence();
    b.send(2, {}, 0);
    b.fence();
    b.send(3, {}, 0);
    b.recv(3, {}, 0);
    b.fence();
  });
  CHECK(plan.steps[2].kind == StepKind::fence);
  CHECK(ancestors(plan) == std::vector<Bits>{0, 0, 0b11, 0b111, 0b1111, 0b1111});
}

TEST_CASE("each peer and direction, and each group, is a stream") {
  const Plan plan = built([](Builder& b) {
    b.send(1, send_buffer, 4);
    b.recv(1, recv_buffer, 4);
    b.send(2, send_buffer, 4);
    b.send(1, send_buffer, 8);
    for (int channel : {0, 1, 0}) {
      b.collective(b.group(pair, COLLTOOL_INTRA_NODE, channel), {.collective = COLLTOOL_BARRIER});
    }
  });
  CHECK(plan.streams == std::vector<std::vector<uint32_t>>{{0, 3}, {1}, {2}, {4, 6}, {5}});
  CHECK(plan.steps[3].position == 1);
  CHECK(plan.groups.size() == 2);
  CHECK(plan.groups[0].rank == 1);
}

TEST_CASE("a collective step waits for its input, and one that runs alone for everything") {
  for (int alone : {0, 1}) {
    const Plan plan = built([&](Builder& b) {
      const Place input = b.scratch(64);
      b.recv(2, input, 64);
      b.send(3, send_buffer, 64);
      b.collective(b.group(pair, COLLTOOL_INTER_NODE), {.collective = COLLTOOL_ALLREDUCE, .bytes = 64}, input,
                   recv_buffer, alone != 0);
      b.send(2, send_buffer, 64);
    });
    CHECK(ancestors(plan) ==
          (alone != 0 ? std::vector<Bits>{0, 0, 0b11, 0b111, 0b1111} : std::vector<Bits>{0, 0, 0b1, 0}));
  }
}

TEST_CASE("a plan that repeats holds one window of scratch") {
  colltool_call call = allreduce_call;
  call.bytes = uint64_t{5} << 32;
  const Plan plan = built(
      [](Builder& b) {
        b.repeat(1027, 3);
        const Place arrived = b.scratch(b.call.bytes);
        b.recv(1, arrived, b.call.bytes);
        b.reduce(recv_buffer, send_buffer, arrived, b.call.bytes);
      },
      call);
  CHECK(plan.steps.size() == 2);
  CHECK(plan.segment_bytes == 1024);
  CHECK(plan.segments == 5 << 22);
  CHECK(plan.segment_scratch_bytes == 1024);
  CHECK(plan.scratch_bytes == 0);
  CHECK(plan.offset_in_segment(plan.steps[0].to, 5) == 2048);
}

TEST_CASE("a wrong step spoils the plan, and the error says which and why") {
  CHECK_REFUSED("call 2 of the builder, to `send`, is wrong: there is no rank 4", b.fence(),
                b.send(4, send_buffer, 4), b.recv(9, {}, 0));
  CHECK_REFUSED("this rank itself", b.recv(0, recv_buffer, 4));
  CHECK_REFUSED("read-only", b.recv(1, send_buffer, 4));
  CHECK_REFUSED("8 B at recv+60 lie outside", b.recv(1, recv_buffer + 60, 8));
  CHECK_REFUSED("4 B at send-4 lie outside", b.send(1, send_buffer + -4, 4));
  CHECK_REFUSED("lie outside", b.recv(1, b.scratch(64), 65));
  CHECK_REFUSED("beyond 2^60", b.send(1, send_buffer + 8, UINT64_MAX));
  CHECK_REFUSED("overlap", b.copy(recv_buffer, recv_buffer + 4, 8));
  CHECK_REFUSED("overlap", b.reduce(recv_buffer, send_buffer, recv_buffer + 4, 8));
  CHECK_REFUSED("accepted", b.reduce(recv_buffer, recv_buffer, send_buffer, 8),
                b.reduce(recv_buffer, send_buffer, recv_buffer, 8));
  CHECK_REFUSED("multiple of the element", b.reduce(recv_buffer, send_buffer, recv_buffer, 6));
  CHECK_REFUSED("rank 0 of 4: from the planner", b.fence(); throw Error("from the planner"));
}

TEST_CASE("a rank may touch only the buffers that its call has") {
  const auto refusal = [](const Writer& write, colltool_collective collective, int root, int in_place) {
    return refusal_of(write, {sizeof(colltool_call), collective, root, in_place, 1, 1, 64});
  };
  const Writer write_recv = [](Builder& b) { b.recv(1, recv_buffer, 4); };
  CHECK(refusal(write_recv, COLLTOOL_REDUCE, 0, 0) == "accepted");
  CHECK(refusal(write_recv, COLLTOOL_REDUCE, 1, 0) != "accepted");
  CHECK(refusal(write_recv, COLLTOOL_BCAST, 0, 0) != "accepted");
  CHECK(refusal(write_recv, COLLTOOL_EXSCAN, 0, 1) != "accepted");
  CHECK(refusal(write_recv, COLLTOOL_SCATTER, 0, 1) != "accepted");
  CHECK(refusal([](Builder& b) { b.send(1, send_buffer, 4); }, COLLTOOL_ALLREDUCE, 0, 1) != "accepted");
}

TEST_CASE("the blocks of a subgroup's call are checked as a program's are") {
  // This rank is the pair's second member.
  const auto refusal = [](colltool_collective collective, uint64_t bytes,
                          std::array<colltool_block, 2> blocks) {
    const colltool_block even[] = {{0, 8}, {8, 8}};
    const bool is_exchange = collective == COLLTOOL_ALLTOALLV;
    return refusal_of([&](Builder& b) {
      b.collective(b.group(pair, COLLTOOL_INTRA_NODE),
                   {.collective = collective,
                    .bytes = bytes,
                    .send_blocks = is_exchange ? even : blocks.data(),
                    .recv_blocks = blocks.data()},
                   send_buffer, recv_buffer);
    });
  };
  CHECK(refusal(COLLTOOL_REDUCE_SCATTER, 8, {{{0, 4}, {4, 8}}}) == "accepted");
  CHECK(refusal(COLLTOOL_REDUCE_SCATTER, 8, {{{0, 4}, {8, 8}}}).ends_with("with no gaps"));
  CHECK(refusal(COLLTOOL_REDUCE_SCATTER, 8, {{{0, 6}, {6, 8}}}).ends_with("with no gaps"));
  CHECK(refusal(COLLTOOL_ALLGATHERV, 4, {{{0, 4}, {4, 8}}}).ends_with("this rank's block"));
  CHECK(refusal(COLLTOOL_ALLTOALLV, 0, {{{0, 8}, {8, 4}}}).ends_with("differ in size"));
  CHECK(refusal(COLLTOOL_ALLTOALLV, 0, {{{8, 4}, {0, 8}}}) == "accepted");
}

TEST_CASE("repeats and groups keep to their rules") {
  CHECK_REFUSED("before all steps", b.send(1, {}, 0), b.repeat(8, 1));
  CHECK_REFUSED("window", b.repeat(8, 0));
  CHECK_REFUSED("same start", b.repeat(8, 2), b.recv(1, recv_buffer, 64), b.send(2, recv_buffer + 32, 32));
  CHECK_REFUSED("same start", b.repeat(8, 2), b.send(2, recv_buffer + 32, 32), b.send(2, recv_buffer, 64),
                b.recv(1, recv_buffer, 64));
  CHECK_REFUSED("from its start", b.repeat(8, 2), b.recv(1, b.scratch(64) + 4, 4));
  CHECK_REFUSED("does not hold this rank", b.group(std::array{1, 2}, COLLTOOL_INTRA_NODE));
  CHECK_REFUSED("twice", b.group(std::array{0, 2, 2}, COLLTOOL_INTRA_NODE));
  CHECK_REFUSED("no rank", b.group(std::array{0, 4}, COLLTOOL_INTRA_NODE));
  CHECK_REFUSED("different channels", b.group(pair, COLLTOOL_INTRA_NODE),
                b.group(std::array{0, 1, 2}, COLLTOOL_INTRA_NODE));
  CHECK_REFUSED("from 0 to 5", b.group(pair, COLLTOOL_INTRA_NODE, 6));
  CHECK_REFUSED("group is unknown", b.collective(0, {}));
  CHECK_REFUSED("root", b.collective(b.group(pair, COLLTOOL_INTRA_NODE), {0, COLLTOOL_BCAST, 2}));
  CHECK_REFUSED("only the root",
                b.collective(b.group(pair, COLLTOOL_INTRA_NODE), {0, COLLTOOL_REDUCE, 0, 1}));
  CHECK_REFUSED("in place", b.collective(b.group(pair, COLLTOOL_INTRA_NODE), {0, COLLTOOL_ALLTOALL, 0, 1}));
  CHECK_REFUSED("lacks its blocks",
                b.collective(b.group(pair, COLLTOOL_INTRA_NODE), {0, COLLTOOL_ALLGATHERV}));
  CHECK_REFUSED("may hold only", b.repeat(8, 2),
                b.collective(b.group(pair, COLLTOOL_INTRA_NODE), {0, COLLTOOL_GATHER}));
  CHECK_REFUSED("alone", b.repeat(8, 2),
                b.collective(b.group(pair, COLLTOOL_INTRA_NODE), {0, COLLTOOL_BCAST}, {}, {}, true));
}

}  // namespace
}  // namespace colltool::test
