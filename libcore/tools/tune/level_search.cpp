#include "tune/level_search.hpp"

#include <cmath>

#include "edit/rules_editor.hpp"
#include "tune/closing.hpp"
#include "tune/losers.hpp"

namespace colltool::tune {
namespace {

class LevelContest {
 public:
  LevelContest(const LevelTask& task, const SharedPolicy& base, const MeasureCarrier& measure)
      : task_(task), base_(base), measure_(measure) {}

  Round time(uint64_t bytes, const std::vector<Choice>& choices, double seconds_each) const {
    return time(deciding_probe(bytes), choices, seconds_each);
  }

  // The choice has won in one call, and must not be clearly slower in another that has this step.
  Check check(uint64_t bytes, double seconds) const {
    const Choice& choice = choice_at(task_.solution.spans, bytes);
    std::vector<const Probe*> probes = {&deciding_probe(bytes)};
    for (const Probe& probe : task_.probes) {
      const auto is_same_call = [&](const Probe* other) {
        return other->carrier->parent == probe.carrier->parent &&
               other->carrier->choice == probe.carrier->choice;
      };
      if (choice != choice_at(task_.problem.defaults, bytes) &&
          probe.carrier->prospect == Carrier::Prospect::in_force &&
          sizes_near(bytes).contains(probe.step_bytes) &&
          choice_at(task_.solution.spans, probe.step_bytes) == choice &&
          std::ranges::none_of(probes, is_same_call))
        probes.push_back(&probe);
    }
    seconds /= probes.size();
    for (size_t i = 1; i < probes.size(); ++i) {
      Check other = compare(*probes[i], bytes, seconds);
      if (std::isfinite(other.seconds) && other.gain_over_defaults < 1 - least_gain) return other;
    }
    return compare(*probes[0], bytes, seconds);
  }

 private:
  const Probe& deciding_probe(uint64_t bytes) const {
    return *std::ranges::find(task_.probes, bytes, &Probe::step_bytes);
  }

  // A rule that sees no size must serve calls of all sizes.
  static uint64_t call_bytes(const Probe& probe) { return probe.step_bytes == 0 ? 0 : probe.carrier->bytes; }

  SharedPolicy policy_with(const Choice& choice, uint64_t bytes) const {
    if (choice == choice_at(task_.problem.current, bytes)) return base_;
    std::vector<selection::Policy::Layer> layers = {{selection::Policy::Source::user_file}};
    for (const LevelTask::Group& group : task_.groups) {
      for (const Span& span : task_.spans_for(group, {{sizes_near(bytes) & task_.problem.bytes, choice}})) {
        layers[0].file.rules.push_back({.when = edit::condition_of(task_.target.call.collective, group.team),
                                        .bytes = span.bytes,
                                        .choice = span.choice});
      }
    }
    layers.insert(layers.end(), base_->layers().begin(), base_->layers().end());
    return std::make_shared<const selection::Policy>(std::move(layers));
  }

  Round time(const Probe& probe, const std::vector<Choice>& choices, double seconds_each) const {
    std::vector<SharedPolicy> policies;
    policies.reserve(choices.size());
    for (const Choice& choice : choices) policies.push_back(policy_with(choice, probe.step_bytes));
    return measure_(*probe.carrier, call_bytes(probe), policies, seconds_each);
  }

  Check compare(const Probe& probe, uint64_t bytes, double seconds) const {
    std::vector<Choice> pair = {choice_at(task_.solution.spans, bytes)};
    if (const Choice& standard = choice_at(task_.problem.defaults, bytes); standard != pair[0])
      pair.push_back(standard);
    const Comparison found = compare_afresh(
        pair.size(), seconds, [&](double seconds_each) { return time(probe, pair, seconds_each).seconds; });
    const Target& whole = probe.carrier->parent->target;
    return {.call = task_.target.call,
            .ranks = task_.team.ranks,
            .bytes = bytes,
            .choice = pair[0],
            .is_default = pair.size() == 1,
            .seconds = found.seconds,
            .gain_over_defaults = found.gains.back(),
            .level = task_.team.level,
            .within = {whole.call, whole.ranks, call_bytes(probe), probe.carrier->choice}};
  }

  const LevelTask& task_;
  const SharedPolicy& base_;
  const MeasureCarrier& measure_;
};

}  // namespace

void tune_level(LevelTask& task, const SharedPolicy& base, const MeasureCarrier& measure, double seconds,
                Outcome& outcome) {
  const LevelContest contest(task, base, measure);
  const auto time = [&](uint64_t bytes, const std::vector<Choice>& choices, double seconds_each) {
    return contest.time(bytes, choices, seconds_each);
  };
  task.solution = search(task.problem, time, seconds * share_for_search);
  outcome.sizes_skipped += task.problem.sizes().size() - task.solution.sizes.size();
  std::vector<Check> checks;
  for (uint64_t size : task.solution.sizes) {
    Check check = contest.check(size, seconds * (1 - share_for_search) / task.solution.sizes.size());
    if (std::isfinite(check.seconds + check.gain_over_defaults)) checks.push_back(std::move(check));
  }
  std::ranges::move(drop_losers(task.problem, task.solution, checks),
                    std::back_inserter(outcome.dropped_levels));
  std::ranges::move(checks, std::back_inserter(outcome.levels));
}

}  // namespace colltool::tune
