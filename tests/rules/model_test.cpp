#include "rules/model.hpp"

#include <doctest/doctest.h>

#include <bitset>
#include <random>

#include "rules/range_set.hpp"

using namespace colltool::rules;

TEST_CASE("ranges read back as they are written") {
  CHECK(parse_range("4K..<64K", true) == Range{4096, 65535});
  CHECK(parse_range("..8 KiB", true) == Range{0, 8192});
  CHECK(parse_range("64..", false) == Range{64, unbounded});
  CHECK(parse_range("7", false) == Range{7, 7});
  for (const char* text : {"", "..<0", "1.5K", "-1", "2-16", "1..2..3"}) CHECK_FALSE(parse_range(text, true));
  CHECK_FALSE(parse_range("1K", false));
  for (const Range& range :
       {Range{}, Range{0, 0}, Range{0, 1}, Range{3, 4095}, Range{1024, 8192}, Range{5, unbounded}}) {
    CHECK(parse_range(format_range(range, true), true) == range);
    CHECK(parse_range(format_range(range, false), false) == range);
  }
}

TEST_CASE("a total size is shared out among the ranks") {
  const Rule rule{.total_bytes = {10, 20}};
  CHECK(rule.bytes_for(3) == Range{4, 6});
  CHECK(rule.bytes_for(5) == Range{2, 4});
  CHECK(rule.bytes_for(21).empty());
}

TEST_CASE("a range set agrees with a bit set") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    RangeSet set;
    std::bitset<48> held;
    for (int step = 0; step < 10; ++step) {
      const uint64_t min = random() % 40;
      const Range range{min, min + random() % 8};
      std::bitset<48> asked;
      std::bitset<48> missing;
      for (uint64_t i = range.min; i <= range.max; ++i) asked.set(i);
      for (const Range& part : set.missing(range)) {
        for (uint64_t i = part.min; i <= part.max; ++i) missing.set(i);
      }
      REQUIRE(missing.to_ullong() == (asked & ~held).to_ullong());
      set.add(range);
      held |= asked;
    }
  }
}
