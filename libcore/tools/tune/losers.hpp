// The closing measurement has the last word: a search on a noisy machine can pick a slow choice.
#pragma once

#include "tune/outcome.hpp"
#include "tune/search.hpp"

namespace colltool::tune {

// Where one of the solution's checks shows it slower than the defaults, gives its sizes back to them, up to
// the measured sizes on either side. That check then describes the default.
std::vector<DroppedRule> drop_losers(const Problem& problem, Solution& solution, std::vector<Check>& checks);

}  // namespace colltool::tune
