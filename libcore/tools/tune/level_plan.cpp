#include "tune/level_plan.hpp"

#include <map>

#include "bench/choices.hpp"
#include "edit/rules_editor.hpp"

namespace colltool::tune {
namespace {

using verify::LevelStep;
using Conditions = std::set<rules::Condition>;

// A collective on the groups that run it in one call.
struct StepKind {
  Collective collective;
  std::vector<selection::TeamFacts> teams;  // the largest first
  Conditions conditions;                    // one for each
  std::vector<Probe> probes;
};

// A call that is sure to run, that counts, and of which the step is a large part.
auto precedence_of(const Probe& probe, Collective collective) {
  const Carrier& carrier = *probe.carrier;
  const Target& target = carrier.parent->target;
  return std::tuple(-target.ranks, target.call.form != Form::blocking, carrier.prospect, -target.share,
                    target.call.collective != collective, carrier.bytes);
}

bool deserves_a_rule(const LevelStep& step, const Target& target, bool takes_all_sizes) {
  // What a step on all ranks could choose, the call's own rule can.
  if (step.team.ranks < 2 || step.team.ranks == target.ranks) return false;
  if (has_message_size(step.collective)) return step.bytes != 0;
  return takes_all_sizes || !has_message_size(target.call.collective);
}

// Removes the largest group's step and those that are like it.
StepKind take_alike(std::vector<LevelStep>& steps, const Carrier& carrier) {
  std::ranges::stable_sort(steps, std::greater(),
                           [](const LevelStep& step) { return std::pair(step.team.ranks, step.bytes); });
  const LevelStep first = steps.front();
  const auto is_alike = [&](const LevelStep& step) {
    return step.collective == first.collective && step.team.level == first.team.level &&
           sizes_near(first.bytes).contains(step.bytes);
  };
  StepKind kind = {.collective = first.collective, .probes = {{&carrier, first.bytes}}};
  for (const LevelStep& step : steps) {
    if (is_alike(step) && kind.conditions.insert(edit::condition_of(step.collective, step.team)).second)
      kind.teams.push_back(step.team);
  }
  std::erase_if(steps, is_alike);
  return kind;
}

// By precedence, and so are the probes of each.
std::vector<StepKind> kinds_of(const std::vector<Carrier>& carriers, const std::set<Sighting>& sightings,
                               bool takes_all_sizes) {
  std::vector<std::vector<LevelStep>> steps(carriers.size());
  for (const auto& [carrier, step] : sightings) {
    if (deserves_a_rule(step, carriers[carrier].parent->target, takes_all_sizes))
      steps[carrier].push_back(step);
  }
  std::map<std::pair<int, Conditions>, StepKind> found;
  for (size_t i = 0; i < carriers.size(); ++i) {
    while (!steps[i].empty()) {
      const StepKind kind = take_alike(steps[i], carriers[i]);
      const auto [entry, is_new] =
          found.try_emplace({carriers[i].parent->target.ranks, kind.conditions}, kind);
      if (!is_new) entry->second.probes.push_back(kind.probes[0]);
    }
  }
  std::vector<StepKind> kinds;
  for (auto& entry : found) {
    StepKind& kind = kinds.emplace_back(std::move(entry.second));
    std::ranges::stable_sort(kind.probes, {},
                             [&](const Probe& probe) { return precedence_of(probe, kind.collective); });
  }
  std::ranges::stable_sort(
      kinds, {}, [](const StepKind& kind) { return precedence_of(kind.probes[0], kind.collective); });
  return kinds;
}

// One size for each stretch, from the first probe that has one there.
std::vector<uint64_t> deciding_sizes(const std::vector<Probe>& probes) {
  std::set<uint64_t> sizes;
  for (const Probe& probe : probes) {
    const auto nearest = sizes.lower_bound(probe.step_bytes - probe.step_bytes / 3);
    if (nearest == sizes.end() || *nearest > probe.step_bytes + probe.step_bytes / 2)
      sizes.insert(probe.step_bytes);
  }
  return {sizes.begin(), sizes.end()};
}

class LevelPlanner {
 public:
  LevelPlanner(const selection::Policy& current, const selection::Policy& defaults,
               const registry::Registry& registry)
      : current_(current), defaults_(defaults), registry_(registry) {}

  // A task for each run of sizes that no earlier one has.
  void add(const StepKind& kind) {
    constexpr uint64_t widest_gap = 4;
    std::set<uint64_t> sizes;
    for (const Probe& probe : kind.probes) sizes.insert(probe.step_bytes);
    for (auto size = sizes.begin(); size != sizes.end();) {
      Range room = room_around(*size, kind.conditions), issued = {*size, *size};
      for (++size; size != sizes.end() && room.contains(*size) && *size / widest_gap <= issued.max; ++size)
        issued.max = *size;
      if (room.empty()) continue;
      if (size != sizes.end()) room.max = issued.max;
      add_task(kind, issued, room);
    }
  }

  std::vector<LevelTask> tasks;

 private:
  // Empty if the size itself is taken.
  Range room_around(uint64_t bytes, const Conditions& conditions) const {
    Range room;
    for (const auto& [condition, taken] : claims_) {
      if (!conditions.contains(condition)) continue;
      if (taken.contains(bytes)) return {1, 0};
      room = room & (taken.max < bytes ? Range{taken.max + 1, rules::unbounded} : Range{0, taken.min - 1});
    }
    return room;
  }

  Problem problem_for(Collective collective, const selection::TeamFacts& team) const {
    Problem problem = {.entrants = eligible_entrants(defaults_, registry_, team, collective),
                       .current = spans_of(selection::select(current_, registry_, team, collective)),
                       .defaults = spans_of(selection::select(defaults_, registry_, team, collective)),
                       .ranks = team.ranks};
    // Another algorithm would run in their place, and they would get the credit.
    std::erase_if(problem.entrants, [&](const Entrant& entrant) {
      if (entrant.choice == bench::native_choice) return is_among_neighbors(collective);
      return !takes_doubles(
          *registry_.find_component(entrant.choice.component)->find(collective, entrant.choice.algorithm));
    });
    return problem;
  }

  // Where the calls' rules reach beyond the sizes that are measured, so do those of steps that grow with
  // them.
  static Range ruled_sizes(const LevelTask& task, const Range& issued) {
    if (issued.max == 0) return {};
    Range bytes = issued;
    if (issued.min == issued.max) return bytes;
    for (const auto& [carrier, step_bytes] : task.probes) {
      const Range& asked = carrier->parent->target.bytes;
      if (step_bytes == issued.max && carrier->bytes == carrier->parent->largest_size &&
          asked.max > carrier->bytes)
        bytes.max = rules::unbounded;
      if (step_bytes != issued.min || carrier->bytes > sizeof(double) || asked.min >= carrier->bytes)
        continue;
      for (const Span& span : task.problem.current) {
        if (span.bytes.contains(issued.min)) bytes.min = span.bytes.min;
      }
    }
    return bytes;
  }

  void add_task(const StepKind& kind, const Range& issued, const Range& room) {
    LevelTask& task = tasks.emplace_back();
    std::set<const Task*> parents;
    for (const Probe& probe : kind.probes) {
      if (!issued.contains(probe.step_bytes)) continue;
      task.probes.push_back(probe);
      if (parents.insert(probe.carrier->parent).second)
        task.target.share += probe.carrier->parent->target.share;
    }
    for (const selection::TeamFacts& team : kind.teams)
      task.groups.push_back({team, problem_for(kind.collective, team)});
    const Task& parent = *task.probes[0].carrier->parent;
    task.stage = parent.stage;
    task.team = task.groups[0].team;
    task.problem = task.groups[0].problem;
    task.problem.bytes = ruled_sizes(task, issued) & room;
    task.problem.largest_size = task.largest_size = issued.max;
    task.problem.only_sizes = deciding_sizes(task.probes);
    task.target = {{kind.collective}, parent.target.ranks, task.problem.bytes, task.target.share};
    task.solution.spans = overlay({}, task.problem.current, task.problem.bytes);
    for (const rules::Condition& condition : kind.conditions)
      claims_.emplace_back(condition, task.problem.bytes);
  }

  const selection::Policy &current_, &defaults_;
  const registry::Registry& registry_;
  std::vector<std::pair<rules::Condition, Range>> claims_;
};

}  // namespace

Spans LevelTask::spans_for(const Group& group, const Spans& spans) const {
  if (spans.empty()) return {};
  const Range all = {spans.front().bytes.min, spans.back().bytes.max};
  Spans result = overlay({}, group.problem.current, all);
  for (const Span& changed : difference(spans, problem.current)) {
    Spans named;
    for (const Span& span : difference({changed}, problem.defaults)) {
      if (const Entrant* entrant = group.problem.entrant_of(span.choice))
        append(named, {span.bytes & entrant->bytes, span.choice});
    }
    result = overlay(overlay(named, group.problem.defaults, changed.bytes), result, all);
  }
  return result;
}

std::vector<LevelTask> plan_levels(const std::vector<Carrier>& carriers, const std::set<Sighting>& sightings,
                                   const selection::Policy& current, const selection::Policy& defaults,
                                   const registry::Registry& registry, bool takes_all_sizes) {
  LevelPlanner planner(current, defaults, registry);
  for (const StepKind& kind : kinds_of(carriers, sightings, takes_all_sizes)) planner.add(kind);
  // The network takes most of a call's time, and a poor choice there would hide a gain within the nodes.
  std::ranges::stable_partition(
      planner.tasks, [](const LevelTask& task) { return task.team.level == rules::Level::inter_node; });
  return std::move(planner.tasks);
}

}  // namespace colltool::tune
