#include "verify/matrix.hpp"

#include <atomic>
#include <numeric>
#include <set>
#include <thread>

#include "base/hash.hpp"
#include "verify/fault.hpp"

namespace colltool::verify {
namespace {

constexpr int most_ranks_in_full = 33;
constexpr uint64_t sample_element_bytes = 12;  // no power of two, so that a cut in the wrong place shows

const std::vector<Placement>& sample_placements() {
  using enum Placement::Order;
  static const std::vector<Placement> placements = {{{8}, block, {2, 4}},
                                                    {{4}, round_robin},
                                                    {{3, 5, 1}},
                                                    {{2, 3}},
                                                    {{5, 3}, shuffled, {2}},
                                                    {},
                                                    {{1}},
                                                    {{}, shuffled, {3}},
                                                    {{12, 9}, round_robin, {2, 4, 8}}};
  return placements;
}

std::vector<int64_t> sample_values(const colltool_parameter& parameter) {
  const int64_t low = parameter.min_value, high = parameter.max_value;
  const auto above_low = [&](int64_t distance) { return high - distance < low ? high : low + distance; };
  std::set<int64_t> values{parameter.default_value, above_low(1), above_low(3), above_low(6), low, high};
  if (parameter.is_bytes != 0)
    values = {parameter.default_value, std::clamp<int64_t>(30, low, high),
              std::clamp<int64_t>(200, low, high)};
  return {values.begin(), values.end()};
}

// Fewer elements than ranks, and more; a block for each rank needs only a few.
std::vector<uint64_t> sample_sizes(const registry::Algorithm& algorithm, int ranks) {
  const Collective c = algorithm.collective;
  if (c == COLLTOOL_BARRIER) return {0};
  const bool is_vector = c == COLLTOOL_BCAST || (is_reduction(c) && can_be_in_place(c));
  std::vector<uint64_t> sizes = {is_vector ? 3 * static_cast<uint64_t>(ranks) + 2 : 7, is_vector ? ranks : 3U,
                                 1};
  const colltool_bounds& limits = algorithm.limits;
  for (uint64_t& size : sizes) {
    size += (limits.min_bytes + sample_element_bytes - 1) / sample_element_bytes;
    if (limits.max_bytes != 0) size = std::min(size, limits.max_bytes / sample_element_bytes);
    size = size == 0 ? limits.max_bytes : size * sample_element_bytes;
  }
  return sizes;
}

// The combinations of root, in place and commutative.
std::vector<Problem> basic_problems(const registry::Algorithm& algorithm, int ranks) {
  const Collective c = algorithm.collective;
  const bool may_keep_order = is_reduction(c) && (algorithm.needs & COLLTOOL_NEEDS_COMMUTATIVE) == 0;
  std::vector<Problem> problems;
  for (int root : has_root(c) ? std::set<int>{0, 1 % ranks, ranks * 2 / 3, ranks - 1} : std::set<int>{0}) {
    for (int in_place = 0; in_place <= (can_be_in_place(c) ? 1 : 0); ++in_place) {
      for (int ordered = 0; ordered <= (may_keep_order ? 1 : 0); ++ordered) {
        problems.push_back({.collective = c,
                            .ranks = ranks,
                            .root = root,
                            .in_place = in_place != 0,
                            .commutative = ordered == 0});
      }
    }
  }
  return problems;
}

void set_size(Problem& problem, const registry::Algorithm& algorithm, uint64_t bytes) {
  problem.bytes = bytes;
  if (!is_reduction(problem.collective)) return;
  const bool fits = algorithm.max_element_bytes == 0 || algorithm.max_element_bytes >= sample_element_bytes;
  problem.element_bytes = fits ? std::gcd(bytes, sample_element_bytes) : 1;
}

std::vector<int> rank_counts(bool quick) {
  if (quick) return {1, 2, 3, 6, 8, 13};
  std::vector<int> counts(most_ranks_in_full);
  std::iota(counts.begin(), counts.end(), 1);
  counts.insert(counts.end(), {127, 256, 1000});
  return counts;
}

Outcome run_cases(const registry::Registry& registry, const registry::Algorithm& algorithm, int ranks,
                  bool quick, Chooser& subgroups) {
  Outcome outcome{&algorithm};
  for (const Case& input : cases_for(algorithm, ranks, quick)) {
    try {
      const Verifier verifier(input.problem, subgroups);
      Chooser chooser(registry, input.choice);
      const dispatch::Candidate chosen = verifier.choose(chooser);
      if (!chosen.refusal.empty()) continue;
      ++outcome.cases;
      verifier.check(verifier.plan_all(chosen));
    } catch (const Fault& fault) {
      outcome.failure = {input, fault.code, fault.what()};
    } catch (const std::exception& error) {
      outcome.failure = {input, "unverified", error.what()};
    }
    if (outcome.failure) break;
  }
  return outcome;
}

}  // namespace

std::vector<Case> cases_for(const registry::Algorithm& algorithm, int ranks, bool quick) {
  const std::vector<uint64_t> sizes = sample_sizes(algorithm, ranks);
  const bool needs_one_node = (algorithm.needs & COLLTOOL_NEEDS_ONE_NODE) != 0;
  std::vector<Problem> problems = basic_problems(algorithm, ranks);
  std::vector<std::vector<int64_t>> values;
  size_t variants =
      (algorithm.needs & COLLTOOL_USES_SUBGROUPS) != 0 ? sample_placements().size() : sizes.size();
  for (const colltool_parameter& parameter : algorithm.parameter_list) {
    variants = std::max(variants, values.emplace_back(sample_values(parameter)).size());
  }
  const bool is_large = ranks > most_ranks_in_full;
  if (is_large) problems = {problems[ranks % problems.size()]};
  if (is_large || quick) variants = is_large ? 1 : 2;

  std::vector<Case> cases;
  for (size_t basic = 0; basic < problems.size(); ++basic) {
    for (size_t variant = 0; variant < variants; ++variant) {
      // Each list is entered at a place of its own, so that the pairings change from one problem to the next.
      uint64_t seed = hash_combine(ranks, basic);
      const auto pick = [&](const auto& list) {
        seed = hash_combine(seed, 1);
        return list[is_large ? 0 : (seed % list.size() + variant) % list.size()];
      };
      Case& next = cases.emplace_back(Case{problems[basic], {algorithm.component->name, algorithm.name}});
      set_size(next.problem, algorithm, pick(sizes));
      next.problem.placement = pick(sample_placements());
      if (needs_one_node) next.problem.placement.node_sizes.clear();
      next.problem.uneven = is_irregular(algorithm.collective) && pick(std::array{true, true, false});
      for (size_t i = 0; i < values.size() && !is_large; ++i) {
        next.choice.parameters.emplace_back(algorithm.parameter_list[i].name, pick(values[i]));
      }
    }
  }
  return cases;
}

std::vector<Outcome> verify_all(const registry::Registry& registry,
                                const std::vector<const registry::Algorithm*>& algorithms,
                                const MatrixOptions& options) {
  const std::vector<int> counts = rank_counts(options.quick);
  std::vector<Outcome> parts(algorithms.size() * counts.size());
  std::atomic<size_t> next = 0;
  const auto work = [&](bool reports) {
    Chooser subgroups(registry, {options.subgroup_component});
    for (size_t task = next++; task < parts.size(); task = next++) {
      const registry::Algorithm& algorithm = *algorithms[task / counts.size()];
      if (algorithm.plan == nullptr) continue;
      if (reports && options.progress)
        options.progress(static_cast<double>(task) / static_cast<double>(parts.size()), algorithm);
      parts[task] = run_cases(registry, algorithm, counts[task % counts.size()], options.quick, subgroups);
    }
  };
  {
    constexpr unsigned most_threads = 4;  // The largest cases take about 1 GiB each.
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min(std::thread::hardware_concurrency(), most_threads))
      helpers.emplace_back(work, false);
    work(true);
  }
  std::vector<Outcome> outcomes;
  for (size_t task = 0; task < parts.size(); ++task) {
    if (task % counts.size() == 0) outcomes.push_back({algorithms[task / counts.size()]});
    outcomes.back().cases += parts[task].cases;
    if (!outcomes.back().failure) outcomes.back().failure = std::move(parts[task].failure);
  }
  return outcomes;
}

}  // namespace colltool::verify
