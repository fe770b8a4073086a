// Which algorithms are worth a trial in a user's run, where a hopeless one would cost the user's time.
#include "base/floating_point.hpp"
#include "selection/fitness.hpp"

namespace colltool::selection {
namespace {

using registry::Algorithm;

// Those that can run at all of the sizes.
std::vector<const Algorithm*> runnable(std::vector<const Algorithm*> algorithms, const TeamFacts& team,
                                       const rules::Range& bytes) {
  std::erase_if(algorithms, [&](const Algorithm* each) {
    const bool has_no_levels =
        (each->needs & COLLTOOL_USES_SUBGROUPS) != 0 && (team.nodes == 1 || team.nodes == team.ranks);
    return has_no_levels || !unmet_need(*each, team, bytes.min).empty() ||
           !unmet_need(*each, team, bytes.max).empty();
  });
  return algorithms;
}

// Of an algorithm that is not `preferred`, its component's own choice.
bool has_a_chance(const Algorithm& algorithm, const Algorithm& preferred, const TeamFacts& team,
                  uint64_t bytes) {
  constexpr uint64_t most_slowness = 3, few_ranks = 64, bytes_for_each_rank = 256;
  if (const uint64_t least = estimate(preferred, team, bytes); least != 0)
    return estimate(algorithm, team, bytes) / most_slowness <= least;
  // It may take a step for each rank, which on many ranks only a long message pays for.
  const auto ranks = static_cast<uint64_t>(team.ranks);
  return algorithm.plan == nullptr || ranks <= few_ranks || bytes / bytes_for_each_rank >= ranks;
}

}  // namespace

std::vector<Candidate> rivals_of(const SizeRange& range, uint64_t min_bytes, uint64_t max_bytes,
                                 const registry::Registry& registry, const TeamFacts& team,
                                 Collective collective) {
  constexpr uint64_t doubt = 8;  // by which a component's switch points may be wrong
  const WithoutTraps without_traps;
  const Algorithm* holder = std::ranges::find(range.chain, "", &Candidate::refusal)->algorithm;
  const uint64_t bytes = std::min(max_bytes, largest_estimated_bytes);
  std::vector<const Algorithm*> likeliest = {nullptr}, likely, possible;
  for (const registry::Component& component : registry.components()) {
    const auto algorithms = runnable(component.algorithms_for(collective), team, {min_bytes, max_bytes});
    if (algorithms.empty()) continue;
    const auto ordered = by_preference(algorithms, team, bytes);
    likeliest.push_back(ordered[0]);
    // Beside shared memory, one way with messages is enough.
    const bool is_holders = holder != nullptr && holder->component == &component;
    if (ordered[0]->plan != nullptr && team.nodes == 1 && team.shared_memory && !is_holders) continue;
    for (const uint64_t size : {bytes / doubt, bytes * doubt})
      likely.push_back(by_preference(algorithms, team, size)[0]);
    std::ranges::copy_if(ordered, std::back_inserter(possible), [&](const Algorithm* each) {
      return has_a_chance(*each, *ordered[0], team, bytes);
    });
  }

  std::vector<Candidate> rivals;
  for (const auto* tier : {&likeliest, &likely, &possible}) {
    for (const Algorithm* algorithm : *tier) {
      if (algorithm == holder || std::ranges::count(rivals, algorithm, &Candidate::algorithm) != 0) continue;
      Candidate& rival = rivals.emplace_back(Candidate{.algorithm = algorithm, .origin = "learning"});
      if (algorithm == nullptr) continue;
      rival.parameters = algorithm->default_parameters();
      rival.component = algorithm->component->name;
    }
  }
  return rivals;
}

}  // namespace colltool::selection
