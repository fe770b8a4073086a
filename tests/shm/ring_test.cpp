#include "coll/shm/ring.hpp"

#include <doctest/doctest.h>

#include "verify/stepped_node.hpp"

using colltool::verify::SteppedNode;

namespace {

using shm::Ring;

struct TwoRings {
  TwoRings() {
    REQUIRE((writer.map_slots() && reader.map_slots()));
    writer.enter_run();
    reader.enter_run();
  }

  bool try_write(shm::Position position, int to) {
    const Ring::Claim claim = writer.try_claim(position, 8);
    if (claim.slot != nullptr) writer.publish(claim, 8, to);
    return claim.slot != nullptr;
  }

  // What the reader finds after a long wait.
  colltool_progress inquire(shm::Position position, uint64_t bytes) {
    while (!reader.runs_out_of_patience()) REQUIRE(reader.wait_for(0, position) == COLLTOOL_WAITING);
    reader.report_stall(bytes, 0);
    const colltool_progress progress = reader.wait_for(0, position);
    reader.end_inquiry();
    return progress;
  }

  SteppedNode node{2};
  Ring writer{node.ranks[0]};
  Ring reader{node.ranks[1]};
};

TEST_CASE("a slot is reused only once its reader is done") {
  for (const int to : {1, shm::every_rank}) {
    TwoRings rings;
    for (shm::Position position = 0; position < Ring::slot_count; ++position) {
      CHECK(rings.reader.arrived(0, position) == nullptr);
      REQUIRE(rings.try_write(position, to));
      CHECK(rings.reader.arrived(0, position) != nullptr);
    }
    CHECK_FALSE(rings.try_write(Ring::slot_count, to));
    rings.reader.acknowledge(1);
    CHECK(rings.try_write(Ring::slot_count, to));
    CHECK_FALSE(rings.try_write(Ring::slot_count + 1, to));
    rings.reader.leave_run();
    CHECK(rings.try_write(Ring::slot_count + 1, to));
  }
}

TEST_CASE_FIXTURE(TwoRings, "a slot is kept for its reader however many runs the writer sits out") {
  REQUIRE(try_write(0, 1));
  int overwritten = 0;
  for (int lap = 0; lap < 40000; ++lap) {
    for (size_t run = 0; run < Ring::slot_count; ++run) {
      writer.leave_run();
      writer.enter_run();
    }
    overwritten += try_write(0, 1) ? 1 : 0;
  }
  CHECK(overwritten == 0);
  CHECK(reader.try_receive(0, 0, 8, 8).progress == COLLTOOL_DONE);
  reader.leave_run();
  CHECK(try_write(0, 1));
}

TEST_CASE_FIXTURE(TwoRings, "only a long wait looks at the writer, and fails only if the slot cannot come") {
  CHECK(inquire(3, 8) == COLLTOOL_WAITING);
  writer.report_stall(8, 3);
  CHECK(inquire(3, 8) == COLLTOOL_WAITING);
  CHECK(inquire(3, 16) == COLLTOOL_FAILED);
  CHECK(inquire(2, 8) == COLLTOOL_FAILED);
  REQUIRE(try_write(3, 1));
  writer.leave_run();
  CHECK(inquire(3, 8) == COLLTOOL_WAITING);  // as if it had arrived just after the reader's look
  CHECK(inquire(4, 8) == COLLTOOL_FAILED);
  reader.leave_run();
  reader.enter_run();
  CHECK(inquire(0, 16) == COLLTOOL_WAITING);  // The writer's report is of the run before.
}

}  // namespace
