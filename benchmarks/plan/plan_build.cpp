// Times one rank's plan, from a new root each time, with the logarithmic algorithms of p2p on 1,000,000 ranks
// and with hier on 1,000 nodes of 128. It fails beyond 1 ms for p2p, or 20 us for hier.
#include <fmt/format.h>

#include <chrono>
#include <set>

#include "base/table.hpp"
#include "plan/plan.hpp"
#include "registry/registry.hpp"
#include "verify/problem.hpp"

namespace {

using namespace colltool;
using Order = verify::Placement::Order;

struct Job {
  const char* component;
  const char* title;
  int ranks;
  verify::Placement placement;
  double most_microseconds;
};

// The others do work for each rank by their nature.
bool scales(const registry::Algorithm& algorithm) {
  if (const Collective c = algorithm.collective; (algorithm.needs & COLLTOOL_USES_SUBGROUPS) != 0)
    return c != COLLTOOL_ALLGATHER && c != COLLTOOL_ALLGATHERV && !has_all_pairs(c);
  const std::set<std::string_view> linear = {"linear", "ring", "scatter_ring", "pairwise"};
  return !linear.contains(algorithm.name) && !is_irregular(algorithm.collective) &&
         algorithm.collective != COLLTOOL_ALLTOALL;
}

// The median time in microseconds, and the most steps.
std::pair<double, size_t> time_plan(const registry::Algorithm& algorithm, const plan::Layout& layout,
                                    int rank) {
  const Collective collective = algorithm.collective;
  // The leader of the root's node holds the blocks of all ranks in these.
  const bool avoids_own_node = collective == COLLTOOL_GATHER || collective == COLLTOOL_SCATTER;
  const std::vector<int64_t> parameters = algorithm.default_parameters();
  std::vector<double> times(101);
  size_t steps = 0;
  int root = 0;
  for (double& time : times) {
    while (avoids_own_node && layout.node_of(root) == layout.node_of(rank))
      root = (root + 1) % layout.ranks();
    const verify::RankCall call({collective, layout.ranks(), collective == COLLTOOL_BARRIER ? 0U : 64U << 20,
                                 has_root(collective) ? root : 0},
                                rank);
    const auto start = std::chrono::steady_clock::now();
    const colltool_shape shape = layout.shape(rank, algorithm.needs);
    steps =
        std::max(steps, plan::make_plan(algorithm.plan, shape, call.get(), parameters.data()).steps.size());
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    root = (root + 7919) % layout.ranks();
  }
  std::sort(times.begin(), times.end());
  return {times[times.size() / 2], steps};
}

}  // namespace

int main() {
  const Job jobs[] = {{"p2p", "block", 1'000'000, {{64}}, 1000},
                      {"hier", "block", 128'000, {{128}}, 20},
                      {"hier", "round-robin", 128'000, {{128}, Order::round_robin}, 20},
                      {"hier", "block, 3 levels", 128'000, {{128}, Order::block, {8, 64}}, 20},
                      {"hier", "round-robin, 3 levels", 128'000, {{128}, Order::round_robin, {8, 64}}, 20}};
  Table table({"component", "placement", "collective", "algorithm", "steps", "microseconds"}, "llllrr");
  bool is_fast = true;
  for (const Job& job : jobs) {
    const plan::Layout layout(verify::place_ranks(job.placement, job.ranks));
    for (const auto& algorithm : registry::process_registry().find_component(job.component)->algorithm_list) {
      if (!scales(algorithm)) continue;
      std::pair<double, size_t> worst;
      for (int rank : {0, 1, job.ranks / 2, job.ranks - 1}) {
        worst = std::max(worst, time_plan(algorithm, layout, rank));
      }
      table.add({job.component, job.title, std::string(name_of(algorithm.collective)), algorithm.name,
                 std::to_string(worst.second), fmt::format("{:.1f}", worst.first)});
      is_fast &= worst.first < job.most_microseconds;
    }
  }
  fmt::print("{}", table.text());
  return is_fast ? 0 : 1;
}
