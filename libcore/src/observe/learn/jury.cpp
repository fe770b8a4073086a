#include "observe/learn/jury.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace colltool::observe {
namespace {

// Four to each power of two.
int size_class_of(uint64_t bytes) {
  constexpr int tiny_bits = 8;
  const int bits = static_cast<int>(std::bit_width(bytes));
  return bits <= tiny_bits ? 0 : 4 * bits + static_cast<int>(bytes >> (bits - 3) & 3);
}

double quantile_of(const std::vector<double>& ascending, double share) {
  return ascending[static_cast<size_t>(share * static_cast<double>(ascending.size() - 1))];
}

}  // namespace

void Jury::hear(int entrant, uint64_t bytes, int64_t nanoseconds) {
  SizeClass& sizes = classes_[size_class_of(bytes)];
  Times& times = sizes.times.at(entrant);
  const auto time = static_cast<double>(std::max<int64_t>(nanoseconds, 1));
  times.insert(std::ranges::upper_bound(times, time), time);
  ++sizes.calls;
}

bool Jury::has_heard(int entrant) const { return std::isfinite(least_time(entrant)); }

double Jury::least_time(int entrant) const {
  double least = INFINITY;
  for (const auto& [size, sizes] : classes_) {
    if (!sizes.times[entrant].empty()) least = std::min(least, sizes.times[entrant].front());
  }
  return least;
}

std::optional<double> Jury::slowness(int entrant, int other, double quantile) const {
  double own = 0, others = 0;
  for (const auto& [size, sizes] : classes_) {
    if (sizes.times[entrant].empty() || sizes.times[other].empty()) continue;
    own += sizes.calls * quantile_of(sizes.times[entrant], quantile);
    others += sizes.calls * quantile_of(sizes.times[other], 0.5);
  }
  return others > 0 ? std::optional(own / others) : std::nullopt;
}

double Jury::usual_time(int entrant) const {
  double time = 0, calls = 0;
  for (const auto& [size, sizes] : classes_) {
    if (sizes.times[entrant].empty()) continue;
    time += sizes.calls * quantile_of(sizes.times[entrant], 0.5);
    calls += sizes.calls;
  }
  return time / calls;
}

// In standard deviations, by a rank-sum test within each size class, which assumes nothing about the noise.
double Jury::certainty_of_lead(int entrant, int other) const {
  double lead = 0, variance = 0;
  for (const auto& [size, sizes] : classes_) {
    const Times &own = sizes.times[entrant], &others = sizes.times[other];
    for (const double time : own) {
      const auto [faster_end, slower] = std::ranges::equal_range(others, time);
      lead += static_cast<double>((others.end() - slower) - (faster_end - others.begin())) / 2;
    }
    variance += static_cast<double>(own.size() * others.size() * (own.size() + others.size() + 1)) / 12;
  }
  return variance > 0 ? lead / std::sqrt(variance) : 0;
}

// Its better calls count against the usual ones of the best, since a disturbance only ever slows a call.
bool Jury::has_lost(int entrant, int best, size_t round) const {
  constexpr double cheap_nanoseconds = 20e3;  // So early, a short call may have paid for touching new pages.
  return slowness(entrant, best, 0.25).value_or(1) > contest_rounds[round].most_slowness &&
         (round > 0 || least_time(entrant) > cheap_nanoseconds);
}

// Whether the rules' choice does.
bool Jury::gives_way(int best, size_t round) const {
  constexpr double most_share_of_time = 0.92;
  const double certainty = certainty_of_lead(best, 0);
  if (round + 1 == contest_rounds.size())
    return slowness(best, 0).value_or(1) <= most_share_of_time && certainty >= 3;
  return has_lost(0, best, std::min<size_t>(round, 1)) && (round == 0 || certainty >= 2.5);
}

Standings Jury::decide(size_t round, const Standings& before) const {
  if (!has_heard(before.holder)) return {before.holder, {before.holder}};
  std::vector<int> field = before.field;
  std::erase_if(field, [&](int entrant) { return !has_heard(entrant); });
  const auto against_holder = [&](int entrant) { return slowness(entrant, before.holder).value_or(1); };
  std::ranges::stable_sort(field, {}, against_holder);
  const int best = field.front();

  Standings after{before.holder != 0 || gives_way(best, round) ? best : 0};
  after.field = {after.holder};
  for (const int entrant : field) {
    const bool cannot_win = after.holder == 0 ? round >= 2 && against_holder(entrant) >= 1 : entrant == 0;
    if (entrant != after.holder && !cannot_win && !has_lost(entrant, best, round) &&
        after.field.size() < contest_rounds[round].most_qualified)
      after.field.push_back(entrant);
  }
  return after;
}

}  // namespace colltool::observe
