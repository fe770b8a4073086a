// Times one rank's plan for 1,000,000 ranks with each logarithmic algorithm of p2p, and fails beyond 1 ms.
#include <fmt/format.h>

#include <chrono>
#include <set>

#include "base/table.hpp"
#include "plan/plan.hpp"
#include "registry/registry.hpp"
#include "verify/problem.hpp"

namespace {

using namespace colltool;

constexpr int ranks = 1'000'000;

bool is_logarithmic(const registry::Algorithm& algorithm) {
  const std::set<std::string_view> linear = {"linear", "ring", "scatter_ring", "pairwise"};
  return !linear.contains(algorithm.name) && !is_irregular(algorithm.collective) &&
         algorithm.collective != COLLTOOL_ALLTOALL;
}

// The median time in microseconds, and the plan's steps.
std::pair<double, size_t> time_plan(const registry::Algorithm& algorithm, const colltool_shape& shape) {
  const verify::RankCall call(
      {algorithm.collective, ranks, algorithm.collective == COLLTOOL_BARRIER ? 0U : 64U << 20}, shape.rank);
  const std::vector<int64_t> parameters = algorithm.default_parameters();
  std::vector<double> times(101);
  size_t steps = 0;
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    steps = plan::make_plan(algorithm.plan, shape, call.get(), parameters.data()).steps.size();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times.begin(), times.end());
  return {times[times.size() / 2], steps};
}

}  // namespace

int main() {
  const verify::Layout layout(verify::place_ranks({{64}}, ranks));
  Table table({"collective", "algorithm", "steps", "microseconds"}, "llrr");
  double slowest = 0;
  for (const registry::Algorithm& algorithm :
       registry::process_registry().find_component("p2p")->algorithm_list) {
    if (!is_logarithmic(algorithm)) continue;
    std::pair<double, size_t> worst;
    for (int rank : {0, 1, ranks / 2, ranks - 1})
      worst = std::max(worst, time_plan(algorithm, layout.shape(rank, algorithm.needs)));
    table.add({std::string(name_of(algorithm.collective)), algorithm.name, std::to_string(worst.second),
               fmt::format("{:.1f}", worst.first)});
    slowest = std::max(slowest, worst.first);
  }
  fmt::print("{}", table.text());
  return slowest < 1000 ? 0 : 1;
}
