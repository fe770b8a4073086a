#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace colltool::pset_policies {

// No gain that a model gives outweighs a duty.
struct Worth {
  int64_t duty = 0;
  double gain = 0;

  Worth operator+(const Worth& other) const { return {duty + other.duty, gain + other.gain}; }
  auto operator<=>(const Worth&) const = default;
};

// One way for a job to go on: how many slots it would hold, and what that is worth.
struct Bid {
  int slots;
  Worth worth;
};

// Picks one bid of each job, so that they fit the slots and their worths have the highest sum; of equal
// sums, that with the fewest slots. The first bids of all jobs must fit together.
std::vector<int> allocate(const std::vector<std::vector<Bid>>& bids, int slots);

}  // namespace colltool::pset_policies
