#include "tune/survey.hpp"

#include "bench/choices.hpp"
#include "tune/stopwatch.hpp"

namespace colltool::tune {
namespace {

// Those of the task's own search, and one between each two. Also where rules see no size, its steps may have
// one.
std::set<uint64_t> surveyed_sizes(const Task& task) {
  if (task.target.call.collective == COLLTOOL_BARRIER) return {0};
  Problem sized = task.problem;
  sized.largest_size = task.largest_size;
  const std::vector<uint64_t> grid = sized.sizes();
  std::set<uint64_t> sizes(grid.begin(), grid.end());
  for (size_t i = 1; i < grid.size(); ++i)
    sizes.insert(std::clamp(sized.size_between(grid[i - 1], grid[i]), grid[i - 1], grid[i]));
  return sizes;
}

}  // namespace

std::vector<Carrier> carriers_of(const Task& task, const selection::Policy& defaults,
                                 const registry::Registry& registry) {
  const Collective collective = task.target.call.collective;
  std::vector<Choice> choices;
  const auto consider = [&](const Choice& choice) {
    if (task.problem.has_levels(choice) && std::ranges::count(choices, choice) == 0)
      choices.push_back(choice);
  };
  for (const Spans* spans : {&task.problem.current, &task.problem.defaults}) {
    for (const Span& span : *spans) consider(span.choice);
  }
  for (const Entrant& entrant : task.problem.entrants) consider(entrant.choice);

  std::vector<Carrier> carriers;
  const std::set<uint64_t> sizes = surveyed_sizes(task);
  for (const Choice& choice : choices) {
    const Choice component = {choice.component};
    const Spans own_picks =
        spans_of(selection::select(defaults, registry, task.team, collective, &component));
    const auto table = selection::select(defaults, registry, task.team, collective, &choice);
    for (uint64_t bytes : sizes) {
      if (!task.target.bytes.contains(bytes)) continue;  // Its own sizes are too large to measure.
      const uint64_t ruled = has_message_size(collective) ? bytes : 0;
      const selection::Candidate& planner = bench::range_at(table, ruled).chain.front();
      if (!planner.refusal.empty() || !takes_doubles(*planner.algorithm)) continue;
      const auto is_in = [&](const Spans& spans) { return choice_at(spans, ruled) == choice; };
      using enum Carrier::Prospect;
      const Carrier::Prospect prospect = is_in(task.problem.current) || is_in(task.problem.defaults)
                                             ? in_force
                                         : is_in(own_picks) ? preferred
                                                            : possible;
      carriers.push_back({&task, choice, bytes, prospect, planner});
    }
  }
  return carriers;
}

std::set<Sighting> sightings_of(const std::vector<Carrier>& carriers, int ranks, verify::StepLister& lister,
                                int rank) {
  std::set<Sighting> sightings;
  for (size_t i = 0; i < carriers.size(); ++i) {
    const Target& target = carriers[i].parent->target;
    if (target.ranks != ranks) continue;
    const bench::Case timed = case_of(target.call, carriers[i].bytes);
    const Collective collective = target.call.collective;
    lister.add(carriers[i].planner,
               {.collective = collective,
                .ranks = ranks,
                .bytes = timed.bytes,
                .element_bytes = is_reduction(collective) ? bytes_of(timed.element) : 1},
               rank);
    for (const verify::LevelStep& step : lister.take()) sightings.insert({i, step});
  }
  return sightings;
}

std::set<Sighting> survey(const std::vector<Carrier>& carriers, bench::Stage& world) {
  std::set<const bench::Stage*> stages;
  std::vector<Sighting> untold;
  for (const Carrier& carrier : carriers) {
    const bench::Stage* stage = carrier.parent->stage;
    if (!stage->has_this_rank() || !stages.insert(stage).second) continue;
    verify::StepLister lister(stage->layout(),
                              [&](const plan::Subgroup& group) { return stage->facts_of(group); });
    std::ranges::copy(sightings_of(carriers, stage->ranks(), lister, stage->rank()),
                      std::back_inserter(untold));
  }
  // Most ranks are like a lower one, so few have anything to tell.
  std::set<Sighting> all;
  for (;;) {
    const std::vector<Sighting> told = world.first_list(untold);
    if (told.empty()) return all;
    all.insert(told.begin(), told.end());
    std::erase_if(untold, [&](const Sighting& sighting) { return all.contains(sighting); });
  }
}

}  // namespace colltool::tune
