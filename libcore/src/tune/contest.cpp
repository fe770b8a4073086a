#include "tune/contest.hpp"

#include <cmath>

#include "bench/statistics.hpp"

namespace colltool::tune {

void Contest::allow(double seconds) {
  constexpr double turns_expected = 200;
  deadline_ = spent_ + seconds;
  seconds_each_ = std::clamp(seconds / turns_expected, 50e-6, 20e-3);
}

std::vector<double> Contest::play_round(uint64_t bytes, std::vector<Choice> choices) {
  backwards_ = !backwards_;
  if (backwards_) std::reverse(choices.begin(), choices.end());
  Round round = measure_(bytes, choices, seconds_each_);
  spent_ += round.spent_seconds;
  if (backwards_) std::reverse(round.seconds.begin(), round.seconds.end());
  return round.seconds;
}

std::vector<Standing> Contest::race(uint64_t bytes, const std::vector<Choice>& field) {
  // After each round, those go whose best showing was this much slower than the round's fastest.
  constexpr double limits[] = {4, 1.5, 1.2, 1.1, 1.05};
  struct Runner {
    Choice choice;
    std::vector<double> slowness;
    bool is_in = true;
  };
  std::vector<Runner> runners;
  for (const Choice& choice : field) {
    const auto is_same = [&](const Runner& runner) { return runner.choice == choice; };
    if (std::none_of(runners.begin(), runners.end(), is_same)) runners.push_back({choice});
  }
  for (size_t round = 0; round < std::size(limits) && (round < 2 || has_time()); ++round) {
    std::vector<Choice> remaining;
    for (const Runner& runner : runners) {
      if (runner.is_in) remaining.push_back(runner.choice);
    }
    if (remaining.size() < (round == 0 ? 1 : 2)) break;
    const std::vector<double> times = play_round(bytes, remaining);
    const double fastest = *std::min_element(times.begin(), times.end());
    auto time = times.begin();
    for (Runner& runner : runners) {
      if (!runner.is_in) continue;
      runner.slowness.push_back(*time++ / fastest);
      runner.is_in = *std::min_element(runner.slowness.begin(), runner.slowness.end()) <= limits[round];
    }
    std::erase_if(runners, [](const Runner& runner) {
      return !runner.slowness.empty() && !std::isfinite(runner.slowness.back());
    });
  }
  const auto order = [](const Runner& runner) {
    return std::pair(!runner.is_in, bench::median(runner.slowness));
  };
  std::stable_sort(runners.begin(), runners.end(),
                   [&](const Runner& a, const Runner& b) { return order(a) < order(b); });
  std::vector<Standing> standings;
  standings.reserve(runners.size());
  for (const Runner& runner : runners) standings.push_back({runner.choice, order(runner).second});
  return standings;
}

Verdict Contest::duel(uint64_t bytes, const Choice& challenger, const Choice& holder) {
  constexpr size_t most_rounds = 11, most_losses = 2, rounds_of_a_rout = 5;
  if (challenger == holder) return {1, false};
  std::vector<double> ratios;
  size_t losses = 0;
  while (ratios.size() < most_rounds && losses <= most_losses) {
    const std::vector<double> times = play_round(bytes, {challenger, holder});
    if (!std::isfinite(times[0])) return {INFINITY, false};
    ratios.push_back(times[0] / times[1]);
    losses += ratios.back() >= 1 ? 1 : 0;
    if (ratios.size() == rounds_of_a_rout && *std::max_element(ratios.begin(), ratios.end()) < 0.75) break;
  }
  return {bench::median(ratios), losses <= most_losses};
}

}  // namespace colltool::tune
