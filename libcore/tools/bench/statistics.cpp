#include "bench/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace colltool::bench {

Summary summarize(std::vector<double> values) {
  if (values.empty()) return {};
  std::sort(values.begin(), values.end());
  const auto quantile = [&](double share) {
    const double position = share * (values.size() - 1);
    const auto below = static_cast<size_t>(position);
    return position == below || values[below] == values[below + 1]
               ? values[below]
               : std::lerp(values[below], values[below + 1], position - below);
  };
  return {quantile(0.5), quantile(0.25), quantile(0.75), values.size()};
}

double median(std::vector<double> values) { return summarize(std::move(values)).median; }

double geometric_mean(const std::vector<double>& values) {
  double logarithms = 0;
  for (double value : values) logarithms += std::log(value);
  return values.empty() ? 0 : std::exp(logarithms / values.size());
}

}  // namespace colltool::bench
