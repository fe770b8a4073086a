#include "bench/results.hpp"

namespace colltool::bench {

std::string Subject::name() const {
  if (is_host) return "host MPI";
  return (forced.empty() ? "colltool" : forced) + (driver.empty() ? "" : ", " + driver);
}

std::vector<MeanSpeedup> Results::mean_speedups() const {
  std::vector<MeanSpeedup> means;
  std::vector<std::vector<double>> speedups;
  for (const LatencyRow& row : latency) {
    if (!row.is_compared()) continue;
    const std::string name = row.name();
    const size_t index =
        std::find_if(means.begin(), means.end(), [&](const auto& mean) { return mean.name == name; }) -
        means.begin();
    if (index == means.size()) {
      means.push_back({name, 0, 0, &row});
      speedups.emplace_back();
    }
    speedups[index].push_back(row.speedup());
    if (row.speedup() < means[index].worst->speedup()) means[index].worst = &row;
  }
  for (size_t i = 0; i < means.size(); ++i) {
    means[i].geometric_mean = geometric_mean(speedups[i]);
    means[i].cases = speedups[i].size();
  }
  return means;
}

}  // namespace colltool::bench
