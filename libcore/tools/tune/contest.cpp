#include "tune/contest.hpp"

#include <cmath>

#include "bench/statistics.hpp"

namespace colltool::tune {

void Contest::allow(double seconds) {
  constexpr double turns_expected = 500;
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

// The times of as many as a third of the time allows. The fastest so far joins each heat, to set its scale.
std::vector<double> Contest::play_heats(uint64_t bytes, const std::vector<Choice>& field, bool all_start) {
  constexpr size_t heat_size = 8;
  const double last_start = std::lerp(spent_, deadline_, 1.0 / 3);
  std::vector<double> times;
  while (times.size() < field.size() && (times.empty() || all_start || spent_ < last_start)) {
    const size_t count = std::min(heat_size, field.size() - times.size());
    std::vector<Choice> heat(field.begin() + times.size(), field.begin() + times.size() + count);
    const size_t leader = std::ranges::min_element(times) - times.begin();
    const bool has_leader = !times.empty() && std::isfinite(times[leader]);
    if (has_leader) heat.push_back(field[leader]);
    const std::vector<double> own = play_round(bytes, heat);
    const double scale = has_leader && std::isfinite(own.back()) ? times[leader] / own.back() : 1;
    for (size_t i = 0; i < count; ++i) times.push_back(own[i] * scale);
  }
  return times;
}

std::vector<Standing> Contest::race(uint64_t bytes, const std::vector<Choice>& field, bool all_start) {
  constexpr size_t runners_in_a_hurry = 4;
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
  const auto order = [](const Runner& runner) {
    return std::pair(!runner.is_in, bench::median(runner.slowness));
  };
  for (size_t round = 0; round < std::size(limits) && (round < 2 || has_time()); ++round) {
    if (round > 0 && !has_time()) {
      std::ranges::stable_sort(runners, {}, order);
      for (size_t i = runners_in_a_hurry; i < runners.size(); ++i) runners[i].is_in = false;
    }
    std::vector<Choice> remaining;
    for (const Runner& runner : runners) {
      if (runner.is_in) remaining.push_back(runner.choice);
    }
    if (remaining.size() < (round == 0 ? 1 : 2)) break;
    const std::vector<double> times =
        round == 0 ? play_heats(bytes, remaining, all_start) : play_round(bytes, remaining);
    if (round == 0) runners.resize(times.size());
    const double fastest = *std::min_element(times.begin(), times.end());
    auto time = times.begin();
    for (Runner& runner : runners) {
      if (!runner.is_in) continue;
      const double seconds = *time++;
      if (!std::isfinite(seconds)) runner.slowness.clear();
      runner.slowness.push_back(std::isfinite(seconds) ? seconds / fastest : seconds);
      runner.is_in = *std::min_element(runner.slowness.begin(), runner.slowness.end()) <= limits[round];
    }
  }
  std::ranges::stable_sort(runners, {}, order);
  std::vector<Standing> standings;
  standings.reserve(runners.size());
  for (const Runner& runner : runners) standings.push_back({runner.choice, order(runner).second});
  return standings;
}

// A sequential sign test: it assumes nothing about the noise, and takes more rounds the closer the match.
bool Contest::beats(uint64_t bytes, const Choice& challenger, const Choice& holder, double gain) {
  constexpr int rounds_of_a_rout = 5, rounds_in_a_hurry = 11;
  // With no gain asked for, a match that stays close is one where either answer will do.
  const int decisive_lead = gain == 0 ? 5 : 8, most_rounds = gain == 0 ? 21 : 61;
  if (challenger == holder) return false;
  int rounds = 0;
  int lead = 0, plain_lead = 0;  // wins less losses: with the gain, and by any margin
  const auto is_above_noise = [&] { return gain == 0 || plain_lead >= 2 * std::sqrt(rounds); };
  while (rounds < (has_time() ? most_rounds : rounds_in_a_hurry)) {
    const std::vector<double> times = play_round(bytes, {challenger, holder});
    if (!std::isfinite(times[0])) return false;
    ++rounds;
    lead += times[0] < times[1] * (1 - gain) ? 1 : -1;
    plain_lead += times[0] < times[1] ? 1 : -1;
    const bool is_rout = rounds == rounds_of_a_rout && std::abs(lead) == rounds;
    if (is_rout || lead <= -decisive_lead || (lead >= decisive_lead && is_above_noise())) break;
  }
  return lead > 0 && is_above_noise();
}

}  // namespace colltool::tune
