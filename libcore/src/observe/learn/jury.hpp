// Which of some algorithms is the fastest, from the times of a program's calls. It knows no ranks and no
// clock.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace colltool::observe {

// In a round, the entrants that are left take turns. The first call of each turn pays for the change, and is
// not timed.
struct Round {
  int calls_in_turn;
  int turns;              // of each entrant
  double most_slowness;   // with which one gets into the next round
  size_t most_qualified;  // for it
};
inline constexpr size_t most_entrants = 10;
inline constexpr std::array<Round, 4> contest_rounds = {
    {{3, 1, 8, most_entrants}, {5, 1, 2, 5}, {6, 2, 1.2, 3}, {8, 4, 1, 1}}};

// Entrants count from 0, which is the rules' choice.
struct Standings {
  int holder = 0;          // serves between the rounds, and after them
  std::vector<int> field;  // of the next round, with the holder first; only that once it is decided
};

class Jury {
 public:
  void hear(int entrant, uint64_t bytes, int64_t nanoseconds);
  Standings decide(size_t round, const Standings& before) const;
  // The time of one over that of the other, at like sizes; nothing if they have had none.
  std::optional<double> slowness(int entrant, int other, double quantile = 0.5) const;
  // Of an entrant that has been heard: its median, in nanoseconds, weighted over the sizes.
  double usual_time(int entrant) const;

 private:
  using Times = std::vector<double>;  // ascending
  struct SizeClass {
    std::array<Times, most_entrants> times;
    double calls = 0;
  };

  bool has_heard(int entrant) const;
  double least_time(int entrant) const;
  double certainty_of_lead(int entrant, int other) const;
  bool has_lost(int entrant, int best, size_t round) const;
  bool gives_way(int best, size_t round) const;

  std::map<int, SizeClass> classes_;
};

}  // namespace colltool::observe
