#include "bench/case.hpp"

#include <doctest/doctest.h>

#include "base/error.hpp"
#include "bench/statistics.hpp"

namespace colltool::bench {

TEST_CASE("calls are named singly or in groups, and none comes twice") {
  CHECK(parse_calls({"all"}).size() == 66);
  CHECK(parse_calls({"persistent", "bcast_init"}).size() == 22);
  const std::vector<Call> expected = {{COLLTOOL_BCAST, Form::nonblocking}, {COLLTOOL_SCAN, Form::persistent}};
  CHECK(parse_calls({"MPI_Ibcast", " scan_init"}) == expected);
  CHECK_THROWS_AS(parse_calls({"ibcast_init"}), UsageError);
  CHECK_THROWS_AS(parse_calls({""}), UsageError);
}

TEST_CASE("sizes take units and ranges") {
  CHECK(parse_sizes({"1M", "100..500", "200"}) == std::vector<uint64_t>{100, 200, 400, 500, 1 << 20});
  for (const char* bad : {"0", "2G", "-4", "4X", "8..", "8..4", "1..2..3", ""}) {
    CAPTURE(bad);
    CHECK_THROWS_AS(parse_sizes({bad}), UsageError);
  }
}

TEST_CASE("a case has whole elements") {
  CHECK(Case::of({COLLTOOL_BCAST}, 50).bytes == 56);
  CHECK(Case::of({COLLTOOL_BCAST}, 50, Element::uint8).bytes == 50);
  CHECK(Case::of({COLLTOOL_BARRIER}, 50, Element::uint8) == Case::of({COLLTOOL_BARRIER}, 8));
  CHECK(Case::of({COLLTOOL_GATHERV}, 64).largest_buffer_bytes(3) == 192);
  CHECK(Case::of({COLLTOOL_GATHERV}, 64).rule_bytes() == 0);
}

TEST_CASE("quartiles interpolate, and ignore an outlier") {
  const Summary summary = summarize({1000, 2, 4, 3, 1});
  CHECK(summary.median == 3);
  CHECK(summary.spread() == doctest::Approx(1.0 / 3));
  CHECK(median({1, 2}) == 1.5);
  CHECK(geometric_mean({2, 8}) == doctest::Approx(4));
}

}  // namespace colltool::bench
