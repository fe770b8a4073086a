// The measurement that follows a search.
#pragma once

#include <functional>
#include <vector>

namespace colltool::tune {

// Medians over several rounds.
struct Comparison {
  double seconds;             // of the first contender; infinite if it did not run
  std::vector<double> gains;  // each contender's time over the first one's
};

// Spends about `seconds`. `play_round` gets the seconds for each contender, and gives their times.
Comparison compare_afresh(size_t contenders, double seconds,
                          const std::function<std::vector<double>(double)>& play_round);

}  // namespace colltool::tune
