#pragma once

#include <vector>

namespace colltool::scheduler {

// One way for a job to go on: how many slots it would hold, and what that is worth.
struct Bid {
  int slots;
  double gain;
};

// Picks one bid of each job, so that they fit the slots and their gains have the highest sum; of equal
// sums, that with the fewest slots. The first bids of all jobs must fit together.
std::vector<int> allocate(const std::vector<std::vector<Bid>>& bids, int slots);

}  // namespace colltool::scheduler
