// Operators such as users write.
#pragma once

#include <algorithm>
#include <colltool/rtop/table.hpp>

namespace colltool::rtop::testing {

// One value, one index and three chars: 43 bytes when packed.
struct Tagged {
  static constexpr const char* name = "test_tagged";
  struct State {
    double total;
    Index count;
    char marks[3];
  };
  static State identity() { return {}; }
  static void accumulate(State& state, Index, double x) { merge({x, 1, {x<0, x == 0, x> 0}}, state); }
  static void merge(const State& in, State& inout) {
    inout = {in.total + inout.total,
             in.count + inout.count,
             {std::max(in.marks[0], inout.marks[0]), std::max(in.marks[1], inout.marks[1]),
              std::max(in.marks[2], inout.marks[2])}};
  }
};

// Reads the elements as the digits of a number, so the order of merging shows.
struct Polynomial {
  static constexpr const char* name = "test_polynomial";
  Index base;
  struct State {
    uint64_t value;
    uint64_t power;
    uint64_t result() const { return value; }
  };
  static State identity() { return {0, 1}; }
  void accumulate(State& state, Index, double x) const {
    state = {state.value * base + uint64_t(x), state.power * base};
  }
  static void merge(const State& in, State& inout) {
    inout = {in.value * inout.power + inout.value, in.power * inout.power};
  }
};

struct Ramp {
  static constexpr const char* name = "test_ramp";
  double slope;
  void transform(Index index, double& z) const { z = slope * double(index); }
};

}  // namespace colltool::rtop::testing
