// Finds out which choice is faster, from noisy times. Only times of the same round are compared, since a
// machine's speed drifts.
#pragma once

#include <functional>

#include "tune/spans.hpp"

namespace colltool::tune {

struct Round {
  std::vector<double> seconds;  // of one call, for each choice; infinite for one that did not run
  double spent_seconds = 0;
};

// Times the choices in turn at one size, for about `seconds_each`. Under MPI, all ranks get equal answers
// and so take the same path.
using Measure = std::function<Round(uint64_t bytes, const std::vector<Choice>&, double seconds_each)>;

// Less than this gain changes no choice.
inline constexpr double least_gain = 0.05;

struct Standing {
  Choice choice;
  double slowness;  // 1 for the fastest; infinite if it did not run
};

class Contest {
 public:
  explicit Contest(Measure measure) : measure_(std::move(measure)) {}

  // Plans to spend this on the next size, and hurries once it is gone.
  void allow(double seconds);
  bool has_time() const { return spent_ < deadline_; }
  double spent() const { return spent_; }

  // Those that started, fastest first. Clear losers drop out early. If time is short, the end of a large
  // field does not start, unless `all_start`.
  std::vector<Standing> race(uint64_t bytes, const std::vector<Choice>& field, bool all_start = false);
  // Whether the challenger saves this share of the holder's time, and by more than chance unless the share
  // is 0. It measures afresh, because the winner of a race may just have been lucky.
  bool beats(uint64_t bytes, const Choice& challenger, const Choice& holder, double gain);

 private:
  std::vector<double> play_round(uint64_t bytes, std::vector<Choice> choices);
  std::vector<double> play_heats(uint64_t bytes, const std::vector<Choice>& field, bool all_start);

  Measure measure_;
  double spent_ = 0, deadline_ = 0, seconds_each_ = 0;
  bool backwards_ = true;
};

}  // namespace colltool::tune
