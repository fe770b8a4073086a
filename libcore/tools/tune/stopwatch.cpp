#include "tune/stopwatch.hpp"

#include <cmath>

#include "bench/statistics.hpp"

namespace colltool::tune {

bench::Case case_of(bench::Call call, uint64_t bytes) {
  using enum bench::Element;
  return bench::Case::of(call, bytes, bytes % 8 == 0 ? float64 : bytes % 4 == 0 ? float32 : uint8);
}

void Stopwatch::prepare(uint64_t bytes) {
  if (prepared_ == bytes) return;
  prepared_ = bytes;
  trials_.clear();
  const bool stands_for_all = bytes == 0 && call_.collective != COLLTOOL_BARRIER;
  for (uint64_t size : stands_for_all ? std::vector<uint64_t>{64, 4 << 10, 256 << 10} : std::vector{bytes})
    trials_.push_back(std::make_unique<bench::Trial>(stage_, case_of(call_, std::min(size, largest_size_))));
}

Round Stopwatch::time(uint64_t bytes, const std::vector<bench::Contender>& contenders, double seconds_each) {
  constexpr size_t most_calls = 200;
  const double start = stage_.line_up();
  prepare(bytes);
  Round round;
  for (const bench::Contender& contender : contenders) {
    std::vector<double> medians;
    for (const auto& trial : trials_) {
      const bool runs = trial->enter(contender).refusal.empty();
      medians.push_back(runs ? bench::median(trial->time_calls(seconds_each / trials_.size(), most_calls))
                             : INFINITY);
    }
    round.seconds.push_back(bench::geometric_mean(medians));
  }
  // Processors may round logarithms differently, and ranks that then decided differently would hang.
  stage_.take_largest(round.seconds);
  round.spent_seconds = stage_.line_up() - start;
  return round;
}

}  // namespace colltool::tune
