// How many ranks meet in each round.
#pragma once

#include <cstdint>

namespace colltool::p2p {

// ceil(log_radix ranks)
inline int rounds_for(int64_t ranks, int64_t radix) {
  int rounds = 0;
  for (int64_t reach = 1; reach < ranks; reach *= radix) ++rounds;
  return rounds;
}

// The radix that needs the fewest messages for so many rounds.
inline int least_radix(int64_t ranks, int rounds) {
  int radix = 2;
  while (rounds_for(ranks, radix) > rounds) ++radix;
  return radix;
}

}  // namespace colltool::p2p
