#include "plan/sequence.hpp"

#include <doctest/doctest.h>

#include <map>
#include <random>

namespace colltool::test {
namespace {

using plan::Sequence;
using Values = std::vector<int32_t>;

template <typename Formula>
Values tabulated(int32_t count, Formula formula) {
  Values values(count);
  for (int32_t index = 0; index < count; ++index) values[index] = formula(index);
  return values;
}

// Remembers how many numbers it was given.
struct CountingStore {
  std::shared_ptr<const int32_t[]> operator()(std::span<const int32_t> values) {
    words += values.size();
    return plan::lasting_copy(values, {});
  }
  size_t words = 0;
};

size_t stored_words(const Values& values) {
  CountingStore store;
  CHECK(Sequence(values, std::ref(store)).values() == values);
  return store.words;
}

TEST_CASE("every short sequence keeps its values, and has a digest and a form of its own") {
  const int32_t digits[] = {INT32_MIN, -1, 0, INT32_MAX};
  std::map<uint64_t, Sequence> seen;
  for (int length = 0; length <= 6; ++length) {
    for (int code = 0; code < 1 << 2 * length; ++code) {
      const Values values = tabulated(length, [&](int index) { return digits[code >> 2 * index & 3]; });
      const Sequence sequence(values);
      REQUIRE(sequence.values() == values);
      REQUIRE(sequence == Sequence(values));
      REQUIRE(sequence.digest() == Sequence(values).digest());
      if (!seen.empty()) REQUIRE(sequence != seen.begin()->second);
      REQUIRE(seen.emplace(sequence.digest(), sequence).second);
    }
  }
}

TEST_CASE("runs that repeat within repeats, cut off anywhere, keep their values") {
  std::mt19937 random(1);
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  for (int trial = 0; trial < 500; ++trial) {
    Values values;
    for (int runs = 1 + below(4); runs > 0; --runs) {
      const int first = below(50), stride = below(5) - 2;
      for (int index = below(9); index >= 0; --index) values.push_back(first + index * stride);
    }
    for (int depth = below(3); depth > 0; --depth) {
      const auto period = static_cast<int>(values.size());
      const int shift = below(200) - 100;
      values = tabulated(period + below(4 * period),
                         [&](int i) { return values[i % period] + i / period * shift; });
    }
    const Sequence sequence(values);
    REQUIRE(sequence.values() == values);
    ++values[below(sequence.size())];
    REQUIRE(Sequence(values).values() == values);
    REQUIRE(Sequence(values) != sequence);
    REQUIRE(Sequence(values).digest() != sequence.digest());
  }
}

TEST_CASE("a counted sequence equals the same one listed") {
  for (int32_t count : {0, 1, 2, 100}) {
    const Sequence listed(tabulated(count, [](int index) { return index; }));
    CHECK(Sequence::counting(count) == listed);
    CHECK(Sequence::counting(count).digest() == listed.digest());
  }
}

TEST_CASE("only large irregular tables go to the store") {
  CHECK(stored_words(tabulated(100'003, [](int index) { return index / 2; })) == 0);
  CHECK(stored_words(tabulated(100'003, [](int index) { return index % 999 + index / 7992 * 999; })) == 0);
  std::mt19937 random(2);
  const auto draw = [&](int) { return static_cast<int32_t>(random()); };
  CHECK(stored_words(tabulated(100, draw)) == 0);
  CHECK(stored_words(tabulated(5000, draw)) == 5000);
  Values steps;
  for (int step = 0; step < 1000; ++step) steps.insert(steps.end(), 10 + random() % 10, step);
  CHECK(stored_words(steps) == 3 * 1000);

  const Values values = tabulated(5000, draw);
  CHECK(Sequence(values, [](std::span<const int32_t>) { return nullptr; }).values() == values);
}

}  // namespace
}  // namespace colltool::test
