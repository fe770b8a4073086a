#include "tune/closing.hpp"

#include <cmath>

#include "bench/statistics.hpp"

namespace colltool::tune {

Comparison compare_afresh(size_t contenders, double seconds,
                          const std::function<std::vector<double>(double)>& play_round) {
  constexpr int rounds = 7;
  std::vector<double> own;
  std::vector<std::vector<double>> gains(contenders);
  for (int round = 0; round < rounds; ++round) {
    // Half of a turn goes to warming up and checking.
    const std::vector<double> times = play_round(seconds / rounds / contenders / 2);
    own.push_back(times[0]);
    for (size_t i = 0; i < contenders; ++i)
      gains[i].push_back(std::isfinite(times[0]) ? times[i] / times[0] : 0);
  }
  Comparison comparison = {bench::median(own)};
  for (const std::vector<double>& each : gains) comparison.gains.push_back(bench::median(each));
  return comparison;
}

}  // namespace colltool::tune
