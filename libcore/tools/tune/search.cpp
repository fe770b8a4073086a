#include "tune/search.hpp"

#include <bit>
#include <cmath>
#include <set>

namespace colltool::tune {
namespace {

constexpr uint64_t element_bytes = 8;
// Stands for the size where rules see none.
constexpr uint64_t nominal_bytes = 256 << 10;

double effort_at(uint64_t bytes) {
  return 1 + static_cast<double>(bytes == 0 ? nominal_bytes : bytes) / (512 << 10);
}

// A round size about midway on a logarithmic scale.
uint64_t round_size_between(uint64_t low, uint64_t high) {
  const auto middle = static_cast<uint64_t>(std::sqrt(static_cast<double>(low) * high));
  const uint64_t step = std::max(element_bytes, std::bit_floor(middle) / 8);
  return (middle + step / 2) / step * step;
}

uint64_t nearest_of(const std::vector<uint64_t>& sizes, uint64_t size) {
  if (sizes.empty()) return size;
  const auto above = std::lower_bound(sizes.begin(), sizes.end() - 1, size);
  if (above == sizes.begin()) return *above;
  const auto wanted = static_cast<double>(size);
  return wanted / above[-1] < *above / wanted ? above[-1] : *above;
}

// In here, the empty choice means "as it is now".
class Search {
 public:
  Search(const Problem& problem, const Measure& measure) : problem_(problem), contest_(measure) {
    for (const Entrant& entrant : problem.entrants) queue_.push_back(&entrant);
  }
  Solution run(double seconds);

 private:
  const Entrant* entrant_of(const Choice& choice) const { return problem_.entrant_of(choice); }
  bool can_run(const Choice& choice, uint64_t bytes) const;
  std::vector<Standing> race_algorithms(uint64_t bytes, const std::vector<Choice>& field);
  Choice fastest(uint64_t bytes, const std::vector<Choice>& familiar);
  Choice decide(uint64_t bytes, const Choice& below);
  uint64_t last_size_for(const Choice& lower, uint64_t low, const Choice& upper, uint64_t high);
  void change(const Range& bytes, const Choice& choice);

  const Problem& problem_;
  Contest contest_;
  Spans changes_;
  std::vector<const Entrant*> queue_;  // the order in which they start
  bool has_raced_ = false;
};

bool Search::can_run(const Choice& choice, uint64_t bytes) const {
  const Entrant* entrant = entrant_of(choice);
  return entrant != nullptr && entrant->bytes.contains(bytes) &&
         entrant->bytes.contains(problem_.ruled_size(bytes));
}

// All start at the first size. Where time is then too short for that, the best go on and the others take
// turns.
std::vector<Standing> Search::race_algorithms(uint64_t bytes, const std::vector<Choice>& field) {
  constexpr size_t always_starting = 3;
  std::vector<Standing> standings = contest_.race(bytes, field, !std::exchange(has_raced_, true));
  std::vector<const Entrant*> ranked;
  for (const Standing& standing : standings) {
    if (const Entrant* entrant = entrant_of(standing.choice); std::ranges::count(ranked, entrant) == 0)
      ranked.push_back(entrant);
  }
  std::erase_if(standings, [](const Standing& standing) { return !std::isfinite(standing.slowness); });
  std::ranges::stable_sort(queue_, {}, [&](const Entrant* entrant) {
    const size_t place = std::ranges::find(ranked, entrant) - ranked.begin();
    return place == ranked.size() ? always_starting : place < always_starting ? place : place + 1;
  });
  return standings;
}

// First all algorithms as they come, then the parameters of those within reach, then the winner's again.
Choice Search::fastest(uint64_t bytes, const std::vector<Choice>& familiar) {
  constexpr double within_reach = 3, close_behind = 1.3;
  constexpr int most_climbs = 2;
  constexpr size_t most_finalists = 5;
  const uint64_t message_bytes = bytes == 0 ? nominal_bytes : bytes;
  std::vector<Choice> field = familiar;
  for (const Entrant* entrant : queue_) field.push_back(entrant->choice);
  std::erase_if(field, [&](const Choice& choice) { return !can_run(choice, bytes); });
  const std::vector<Standing> standings = race_algorithms(bytes, field);
  if (standings.empty()) return {};

  Choice best = standings[0].choice;
  std::vector<Choice> tried = field, untried;
  const auto enter = [&](const std::vector<Choice>& choices) {
    for (const Choice& choice : choices) {
      if (std::find(tried.begin(), tried.end(), choice) != tried.end()) continue;
      tried.push_back(choice);
      untried.push_back(choice);
    }
  };
  for (const Standing& standing : standings) {
    const Entrant& entrant = *entrant_of(standing.choice);
    if (standing.slowness <= within_reach && standing.choice == entrant.choice)
      enter(entrant.variants(entrant.choice, message_bytes, problem_.ranks));
  }
  for (int climb = 0; climb <= most_climbs && contest_.has_time(); ++climb) {
    enter(entrant_of(best)->variants(best, message_bytes, problem_.ranks));
    enter(entrant_of(best)->neighbours(best));
    if (untried.empty()) break;
    untried.insert(untried.begin(), best);
    const std::vector<Standing> again = contest_.race(bytes, std::exchange(untried, {}));
    if (std::isfinite(again[0].slowness)) best = again[0].choice;
  }
  // A race is too short to part close rivals, and favours the algorithm that had the most variants in it.
  std::set<const Entrant*> seen = {entrant_of(best)};
  for (const auto& [rival, slowness] : standings) {
    if (slowness > close_behind * standings[0].slowness || !seen.insert(entrant_of(rival)).second) continue;
    if (seen.size() > (contest_.has_time() ? most_finalists : 2)) break;
    if (contest_.beats(bytes, rival, best, 0)) best = rival;
  }
  return best;
}

Choice Search::decide(uint64_t bytes, const Choice& below) {
  const Choice& current = choice_at(problem_.current, problem_.ruled_size(bytes));
  const Choice& standard = choice_at(problem_.defaults, problem_.ruled_size(bytes));
  const auto beats_current = [&](const Choice& choice) {
    return contest_.beats(bytes, choice, current, least_gain);
  };
  Choice best = fastest(bytes, {current, standard, below});
  if (best.component.empty() || !beats_current(best)) return {};
  // Of equally fast choices, these make for the shortest rules.
  for (const Choice& simpler : {standard, below, entrant_of(best)->choice}) {
    if (simpler == best) break;
    if (simpler == current || !can_run(simpler, bytes)) continue;
    if (!contest_.beats(bytes, best, simpler, least_gain) && beats_current(simpler)) return simpler;
  }
  return best;
}

// Bisects for the cross-over. In doubt, the current choice keeps the sizes in between.
uint64_t Search::last_size_for(const Choice& lower, uint64_t low, const Choice& upper, uint64_t high) {
  constexpr int most_steps = 4;
  const auto wins = [&](const Choice& challenger, const Choice& holder, uint64_t bytes) {
    if (!can_run(challenger, bytes)) return false;
    if (holder.component.empty())
      return contest_.beats(bytes, challenger, choice_at(problem_.current, bytes), least_gain);
    return !can_run(holder, bytes) || contest_.beats(bytes, challenger, holder, 0);
  };
  for (int step = 0; step < most_steps && contest_.has_time(); ++step) {
    const uint64_t middle = problem_.size_between(low, high);
    if (middle <= low || middle >= high) break;
    const bool upper_wins =
        upper.component.empty() ? !wins(lower, upper, middle) : wins(upper, lower, middle);
    (upper_wins ? high : low) = middle;
  }
  // The end of a current rule is the likeliest place, and stopping short would leave a sliver of that rule.
  for (const Span& span : problem_.current) {
    if (Range{low, high - 1}.contains(span.bytes.max)) return span.bytes.max;
  }
  if (upper.component.empty()) return low;
  if (lower.component.empty()) return high - 1;
  // Each choice must stay within its limits.
  const uint64_t middle = std::clamp(round_size_between(low, high), low + 1, high);
  return std::min(std::max(middle, entrant_of(upper)->bytes.min) - 1, entrant_of(lower)->bytes.max);
}

void Search::change(const Range& bytes, const Choice& choice) {
  if (!choice.component.empty()) append(changes_, {bytes & entrant_of(choice)->bytes, choice});
}

Solution Search::run(double seconds) {
  Solution solution;
  double effort_left = problem_.effort();
  Choice below;
  const std::vector<uint64_t> sizes = problem_.sizes();
  uint64_t below_starts = problem_.bytes.min;
  for (uint64_t bytes : sizes) {
    if (!solution.sizes.empty() && contest_.spent() >= seconds) break;
    const double share = (seconds - contest_.spent()) * effort_at(bytes) / effort_left;
    effort_left -= effort_at(bytes);
    contest_.allow(share * 0.7);
    Choice choice = decide(bytes, below);
    if (!solution.sizes.empty() && choice != below) {
      contest_.allow(share * 0.3);
      const uint64_t last = last_size_for(below, solution.sizes.back(), choice, bytes);
      change({below_starts, last}, below);
      below_starts = last + 1;
    }
    below = std::move(choice);
    solution.sizes.push_back(bytes);
  }
  uint64_t reach = problem_.ruled_size(solution.sizes.back());
  // The last choice also holds above, but it must not displace a rule for sizes that were not measured.
  for (const Span& span : problem_.current) {
    if (solution.sizes == sizes && span.bytes.contains(reach))
      reach = std::min(span.bytes.max, problem_.bytes.max);
  }
  change({below_starts, reach}, below);
  solution.spans = overlay(changes_, problem_.current, {problem_.bytes.min, reach});
  return solution;
}

}  // namespace

const Entrant* Problem::entrant_of(const Choice& choice) const {
  for (const Entrant& entrant : entrants) {
    if (entrant.is_algorithm_of(choice)) return &entrant;
  }
  return nullptr;
}

bool Problem::has_levels(const Choice& choice) const {
  const Entrant* entrant = entrant_of(choice);
  return entrant != nullptr && entrant->has_levels;
}

uint64_t Problem::size_between(uint64_t low, uint64_t high) const {
  return nearest_of(only_sizes, round_size_between(low, high));
}

std::vector<uint64_t> Problem::sizes() const {
  if (largest_size == 0) return {0};
  const auto measurable = [&](uint64_t size) {
    return std::max(element_bytes, std::min(size, largest_size) / element_bytes * element_bytes);
  };
  const Range measured =
      only_sizes.empty()
          ? Range{measurable(std::min(bytes.min, largest_size) + element_bytes - 1), measurable(bytes.max)}
          : Range{only_sizes.front(), only_sizes.back()};
  // Such as 4 or 1028 bytes: the next whole double may belong to another rule or algorithm.
  if (bytes.max <= largest_size && (measured.empty() || !bytes.covers(measured))) return {bytes.max};
  std::set<uint64_t> grid = {measured.min, measured.max};
  for (uint64_t size = 64; size < measured.max; size *= 4) {
    if (size > measured.min) grid.insert(nearest_of(only_sizes, size));
  }
  for (const Span& span : current) {
    const Range part = span.bytes & measured;
    if (part.empty() || *grid.lower_bound(part.min) <= part.max) continue;
    // A file with a rule for each size must not multiply the work.
    if (const uint64_t size = size_between(part.min, part.max); part.contains(size) && grid.size() < 24)
      grid.insert(size);
  }
  return {grid.begin(), grid.end()};
}

double Problem::effort() const {
  double sum = 0;
  for (uint64_t size : sizes()) sum += effort_at(size);
  return sum;
}

Solution search(const Problem& problem, const Measure& measure, double seconds) {
  return Search(problem, measure).run(seconds);
}

}  // namespace colltool::tune
