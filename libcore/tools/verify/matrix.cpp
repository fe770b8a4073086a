#include "verify/matrix.hpp"

#include <numeric>
#include <set>

#include "base/hash.hpp"
#include "plan/check/fault.hpp"
#include "verify/workers.hpp"

namespace colltool::verify {
namespace {

constexpr int most_ranks_in_full = 33;
// Planners that sort a block for every pair of ranks into groups take seconds here, and are let off.
constexpr int most_sampled_ranks = 1000;
constexpr uint64_t sample_element_bytes = 12;  // no power of two, so that a cut in the wrong place shows
// Even one rank's slice of this has more bytes, and more elements, than 32 bits can count.
constexpr uint64_t huge_bytes = (uint64_t{25} << 30) + 1;
constexpr int huge_case_ranks = 6;

const std::vector<Placement>& sample_placements() {
  using enum Placement::Order;
  static const std::vector<Placement> placements = {
      {{8}, block, {2, 4}, {2}},        {{4}, round_robin, {}, {2}},
      {{3, 5, 1}, block, {}, {1, 3}},   {{2, 3}, block, {}, {3, 2}},
      {{5, 3}, shuffled, {2}, {2, 1}},  {},
      {{1}, block, {}, {4, 1}},         {{}, shuffled, {3}},
      {{12, 9}, round_robin, {2, 4, 8}}};
  return placements;
}

std::vector<int64_t> sample_values(const colltool_parameter& parameter) {
  const int64_t low = parameter.min_value, high = parameter.max_value;
  std::set<int64_t> values{parameter.default_value, low, high};
  if (parameter.is_bytes != 0) {
    for (int64_t bytes : {1, 30, 200}) values.insert(std::clamp(bytes, low, high));
  } else {
    for (int64_t distance : {1, 3, 6}) values.insert(high - distance < low ? high : low + distance);
  }
  return {values.begin(), values.end()};
}

uint64_t unit_bytes(Collective c) { return is_reduction(c) ? sample_element_bytes : 1; }

// More elements than ranks, as many, and fewer; a block for each rank needs only a few.
std::vector<uint64_t> short_sizes(Collective c, uint64_t ranks) {
  std::vector<uint64_t> sizes = {7, 3, 1};
  if (c == COLLTOOL_BCAST || (is_reduction(c) && can_be_in_place(c)))
    sizes = {3 * ranks + 2, ranks, std::max<uint64_t>(ranks - 1, 1), 1};
  if (is_irregular(c)) sizes.push_back(0);
  for (uint64_t& size : sizes) size *= unit_bytes(c);
  return sizes;
}

// With the default parameters, one rank's slice of this has several segments, and the last is short.
uint64_t long_size(const registry::Algorithm& algorithm, uint64_t ranks) {
  int64_t segment = 4096;
  for (const colltool_parameter& parameter : algorithm.parameter_list) {
    if (parameter.is_bytes != 0)
      segment = std::max(segment, std::min<int64_t>(parameter.default_value, 1 << 30));
  }
  const uint64_t unit = unit_bytes(algorithm.collective);
  return (segment * (ranks + 4) / unit + 1) * unit;
}

// The combinations of root, in place and commutative.
std::vector<Problem> basic_problems(const registry::Algorithm& algorithm, int ranks) {
  const Collective c = algorithm.collective;
  const bool may_keep_order = is_reduction(c) && !selection::needs_commutative(algorithm);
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

// Moves the size within the algorithm's limits.
void set_size(Problem& problem, const registry::Algorithm& algorithm, uint64_t bytes) {
  if (problem.collective == COLLTOOL_BARRIER) return;
  const colltool_bounds& limits = algorithm.limits;
  const uint64_t unit = unit_bytes(problem.collective);
  problem.bytes = bytes + (limits.min_bytes + unit - 1) / unit * unit;
  if (limits.max_bytes != 0) problem.bytes = std::min(problem.bytes, limits.max_bytes);
  const bool fits = algorithm.max_element_bytes == 0 || algorithm.max_element_bytes >= unit;
  problem.element_bytes = fits ? std::gcd(problem.bytes, unit) : 1;
}

// Raises a size that would cut the message into more segments than are worth verifying.
void set_parameter(Case& input, const colltool_parameter& parameter, int64_t value) {
  constexpr uint64_t most_segments = 128;
  if (parameter.is_bytes != 0 && value > 0)
    value = std::clamp(static_cast<int64_t>(input.problem.bytes / most_segments), value, parameter.max_value);
  input.choice.parameters.emplace_back(parameter.name, value);
}

std::vector<int> rank_counts(const MatrixOptions& options, bool is_direct) {
  if (options.ranks != 0) return {options.ranks};
  if (options.quick) return {1, 2, 3, 6, 8, 13};
  std::vector<int> counts(most_ranks_in_full);
  std::iota(counts.begin(), counts.end(), 1);
  counts.insert(counts.end(), {127, 256});
  counts.insert(is_direct ? counts.end() - 2 : counts.end(), is_direct ? 64 : most_sampled_ranks);
  return counts;
}

TaskResult run_cases(const registry::Registry& registry, const std::vector<Case>& cases) {
  TaskResult result;
  for (size_t index = 0; index < cases.size() && !result.failure; ++index) {
    const Case& input = cases[index];
    Activity::own().begin_case(index, result.cases);
    try {
      const Verifier verifier(input.problem, registry);
      const selection::Candidate chosen = verifier.choose(input.choice);
      if (!chosen.refusal.empty()) continue;
      verifier.check(verifier.plan_all(chosen), chosen.algorithm->needs);
    } catch (const Fault& fault) {
      result.failure = {index, fault.code, fault.what()};
    } catch (const TooLarge& error) {
      if (input.problem.bytes >= huge_bytes) continue;  // A planner may have short segments of its own.
      result.failure = {index, "unverified", error.what()};
    } catch (const std::exception& error) {
      result.failure = {index, "unverified", error.what()};
    }
    ++result.cases;
  }
  return result;
}

std::vector<uint64_t> seeds_for(const registry::Algorithm& algorithm, int ranks,
                                const MatrixOptions& options) {
  if (options.seed) return {*options.seed};
  std::vector<uint64_t> seeds(order_count);
  std::iota(seeds.begin(), seeds.end(), 0);
  if (static_cast<uint64_t>(ranks) != std::max<uint64_t>(algorithm.limits.min_ranks, 2)) return seeds;
  seeds.push_back(options.quick ? byte_wrap_seed : word_wrap_seed);
  return seeds;
}

// A session's seed is its index.
TaskResult run_sessions(const registry::Algorithm& algorithm, int ranks, const MatrixOptions& options) {
  TaskResult result;
  for (const uint64_t seed : seeds_for(algorithm, ranks, options)) {
    Activity::own().begin_case(seed, result.cases);
    try {
      result.cases += run_session({&algorithm, ranks, seed});
    } catch (const Fault& fault) {
      result.failure = {seed, fault.code, fault.what()};
    } catch (const std::exception& error) {
      result.failure = {seed, "unverified", error.what()};
    }
    if (!result.failure) continue;
    ++result.cases;
    break;
  }
  return result;
}

// Makes the cases of one algorithm on one number of ranks.
class Sampler {
 public:
  Sampler(const registry::Algorithm& algorithm, int ranks)
      : algorithm_(algorithm), sizes_(short_sizes(algorithm.collective, ranks)) {
    for (const colltool_parameter& parameter : algorithm.parameter_list)
      values_.push_back(sample_values(parameter));
  }

  // So many variants of a problem go through every list of samples.
  size_t variant_count() const {
    size_t count =
        (algorithm_.needs & COLLTOOL_USES_SUBGROUPS) != 0 ? sample_placements().size() : sizes_.size();
    for (const std::vector<int64_t>& values : values_) count = std::max(count, values.size());
    return count;
  }

  Case variant(const Problem& problem, uint64_t seed, size_t index) const {
    // Each list is entered at a place of its own, so that the pairings change from one problem to the next.
    const auto pick = [&](const auto& list) {
      seed = hash_combine(seed, 1);
      return list[(seed % list.size() + index) % list.size()];
    };
    const uint64_t bytes = pick(sizes_);
    Case input = placed(problem, bytes, pick(sample_placements()));
    input.problem.uneven &= pick(std::array{true, true, false});
    for (size_t i = 0; i < values_.size(); ++i)
      set_parameter(input, algorithm_.parameter_list[i], pick(values_[i]));
    return input;
  }

  Case with_defaults(const Problem& problem, uint64_t bytes, const Placement& placement) const {
    Case input = placed(problem, bytes, placement);
    for (const colltool_parameter& parameter : algorithm_.parameter_list)
      set_parameter(input, parameter, parameter.default_value);
    return input;
  }

 private:
  Case placed(const Problem& problem, uint64_t bytes, const Placement& placement) const {
    Case input{problem, {algorithm_.component->name, algorithm_.name}};
    set_size(input.problem, algorithm_, bytes);
    input.problem.placement = placement;
    if ((algorithm_.needs & COLLTOOL_NEEDS_ONE_NODE) != 0) input.problem.placement.node_sizes.clear();
    input.problem.uneven = is_irregular(problem.collective);
    return input;
  }

  const registry::Algorithm& algorithm_;
  std::vector<uint64_t> sizes_;
  std::vector<std::vector<int64_t>> values_;  // by parameter
};

}  // namespace

std::vector<Case> cases_for(const registry::Algorithm& algorithm, int ranks, bool quick) {
  const Sampler sampler(algorithm, ranks);
  const std::vector<Problem> problems = basic_problems(algorithm, ranks);
  const std::vector<Placement>& placements = sample_placements();
  if (ranks > most_ranks_in_full) {
    return {sampler.with_defaults(problems[ranks % problems.size()],
                                  short_sizes(algorithm.collective, ranks)[0], placements[0])};
  }
  const size_t variants = quick ? 2 : sampler.variant_count();
  const bool has_size = algorithm.collective != COLLTOOL_BARRIER;
  std::vector<Case> cases;
  for (size_t basic = 0; basic < problems.size(); ++basic) {
    const uint64_t seed = hash_combine(ranks, basic);
    for (size_t index = 0; index < variants; ++index)
      cases.push_back(sampler.variant(problems[basic], seed, index));
    if (has_size && (!quick || basic == ranks % problems.size())) {
      cases.push_back(sampler.with_defaults(problems[basic], long_size(algorithm, ranks),
                                            placements[seed % placements.size()]));
    }
  }
  if (has_size && ranks == huge_case_ranks)
    cases.push_back(sampler.with_defaults(problems.back(), huge_bytes, {{ranks / 2}}));
  return cases;
}

std::vector<Outcome> verify_all(const registry::Registry& registry,
                                const std::vector<const registry::Algorithm*>& algorithms,
                                const MatrixOptions& options) {
  const std::vector<int> counts = rank_counts(options, false), direct_counts = rank_counts(options, true);
  const auto algorithm_of = [&](size_t task) -> const auto& { return *algorithms[task / counts.size()]; };
  const auto is_direct = [&](size_t task) { return algorithm_of(task).plan == nullptr; };
  const auto ranks_of = [&](size_t task) {
    return (is_direct(task) ? direct_counts : counts)[task % counts.size()];
  };
  const auto cases_of = [&](size_t task) {
    const registry::Algorithm& algorithm = algorithm_of(task);
    const bool is_slow =
        (algorithm.needs & COLLTOOL_USES_SUBGROUPS) != 0 && has_all_pairs(algorithm.collective);
    if (is_slow && options.ranks == 0 && ranks_of(task) == most_sampled_ranks) return std::vector<Case>();
    return cases_for(algorithm, ranks_of(task), options.quick);
  };
  const size_t task_count = algorithms.size() * counts.size();
  const auto run = [&](size_t task) {
    return is_direct(task) ? run_sessions(algorithm_of(task), ranks_of(task), options)
                           : run_cases(registry, cases_of(task));
  };
  const auto same_component = [&](size_t one, size_t other) {
    return algorithm_of(one).component == algorithm_of(other).component;
  };
  const auto progress = [&](size_t task) {
    if (options.progress)
      options.progress(static_cast<double>(task) / static_cast<double>(task_count), algorithm_of(task));
  };
  const std::vector<TaskResult> parts =
      run_in_workers({task_count, counts.size(), run, same_component, progress, options.seconds_for_a_call});

  std::vector<Outcome> outcomes;
  for (size_t task = 0; task < task_count; ++task) {
    if (task % counts.size() == 0) outcomes.push_back({&algorithm_of(task)});
    Outcome& outcome = outcomes.back();
    outcome.cases += parts[task].cases;
    const std::optional<TaskResult::Failure>& failure = parts[task].failure;
    if (outcome.failure || !failure) continue;
    outcome.failure = {is_direct(task) ? Case() : cases_of(task).at(failure->case_index), failure->code,
                       failure->text};
    if (is_direct(task)) outcome.failure->session = {outcome.algorithm, ranks_of(task), failure->case_index};
  }
  return outcomes;
}

}  // namespace colltool::verify
