// Times choices on real ranks, for the search and for the closing table. All functions are collective.
#pragma once

#include <memory>

#include "bench/trial.hpp"
#include "tune/contest.hpp"

namespace colltool::tune {

// With the widest element that gives just this size.
bench::Case case_of(bench::Call call, uint64_t bytes);

class Stopwatch {
 public:
  // No buffer is made for more than `largest_size`.
  Stopwatch(bench::Stage& stage, bench::Call call, uint64_t largest_size)
      : stage_(stage), call_(call), largest_size_(largest_size) {}

  // Where one rule must serve all sizes, `bytes` is 0, and a time is the geometric mean over a short, a
  // middling and a long message.
  Round time(uint64_t bytes, const std::vector<bench::Contender>& contenders, double seconds_each);

 private:
  void prepare(uint64_t bytes);

  bench::Stage& stage_;
  bench::Call call_;
  uint64_t largest_size_;
  std::optional<uint64_t> prepared_;
  std::vector<std::unique_ptr<bench::Trial>> trials_;
};

}  // namespace colltool::tune
