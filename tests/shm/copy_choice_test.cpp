#include "coll/shm/copy_choice.hpp"

#include <doctest/doctest.h>

namespace shm {
namespace {

// A program that makes one kind of call, and `other_runs` of other kinds after each.
struct Program {
  // Gives how many calls took single copy.
  int make_calls(int count, int64_t slots_cost, int64_t single_cost, uint64_t other_runs = 0) {
    int single_copies = 0;
    for (int call = 0; call < count; ++call) {
      const bool is_single = choice.way() == Way::single_copy, is_trial = choice.is_on_trial(runs);
      runs += (is_trial ? 3 : 1) + other_runs;
      if (is_trial) choice.note_cost(is_single ? single_cost : slots_cost, runs);
      single_copies += is_single ? 1 : 0;
    }
    return single_copies;
  }

  CopyChoice choice{64 << 10};
  uint64_t runs = 0;
};

TEST_CASE("a team takes the faster way of copying, seldom tries the other, and follows a change") {
  for (const uint64_t other_runs : {0, 1000}) {
    Program program;
    CHECK(program.make_calls(10000, 100, 150, other_runs) < 250);
    CHECK(program.make_calls(10000, 150, 100, other_runs) > 9500);
  }
}

TEST_CASE("a way of copying that loses by far is tried more rarely, and a tie changes nothing") {
  CHECK(4 * Program().make_calls(10000, 100, 1000) < Program().make_calls(10000, 100, 140));
  CHECK(Program().make_calls(10000, 100, 98) < 250);
}

TEST_CASE("cold first calls do not decide the way of copying") {
  Program program;
  CHECK(program.make_calls(32, 900, 150) == 0);
  CHECK(program.make_calls(4, 100, 150) == 2);
  CHECK(program.make_calls(100, 100, 150) == 0);
}

TEST_CASE("a team whose buffers have gaps goes back to slots") {
  Program program;
  program.make_calls(50, 150, 100);
  CHECK(program.choice.way() == Way::single_copy);
  program.choice.note_single_copy_impossible(program.runs);
  CHECK(program.make_calls(100, 150, 100) == 0);
}

}  // namespace
}  // namespace shm
