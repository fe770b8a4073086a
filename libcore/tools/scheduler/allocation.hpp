#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace colltool::scheduler {

// No gain that a model gives outweighs a duty.
struct Worth {
  int64_t duty = 0;
  double gain = 0;

  Worth operator+(const Worth& other) const { return {duty + other.duty, gain + other.gain}; }
  auto operator<=>(const Worth&) const = default;
};

// Each outweighs those before it of all jobs together.
inline constexpr int64_t duty_to_the_program = 1;  // to shrink as it asks, or to bring it within its bounds
inline constexpr int64_t duty_to_start = int64_t{1} << 16;
inline constexpr int64_t duty_to_obey = int64_t{1} << 32;

// One way for a job to go on: how many slots it would hold, and what that is worth.
struct Bid {
  int slots;
  Worth worth;
};

// Picks one bid of each job, so that they fit the slots and their worths have the highest sum; of equal
// sums, that with the fewest slots. The first bids of all jobs must fit together.
std::vector<int> allocate(const std::vector<std::vector<Bid>>& bids, int slots);

}  // namespace colltool::scheduler
