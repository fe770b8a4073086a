// Verifies a direct algorithm by running it: one thread steps all ranks through a series of calls.
#pragma once

#include "registry/registry.hpp"

namespace colltool::verify {

// Everything in it follows from these: the calls, with those of the component's other algorithms between
// them, the team's levels and first count, and the order in which the ranks move.
struct DirectSession {
  const registry::Algorithm* algorithm;
  int ranks;
  uint64_t seed;
};

// Of every so many seeds, one has each kind of order: in turn, at random, with a rank starved, and with a
// rank as far ahead as it can get.
inline constexpr uint64_t order_count = 4;
// These make only short calls, but enough for a counter of 8 or of 16 bits to wrap.
inline constexpr uint64_t byte_wrap_seed = 1000, word_wrap_seed = 1001;

// Gives how many calls of the algorithm it made: 0 if its limits exclude the ranks. Throws Fault.
uint64_t run_session(const DirectSession& session);

}  // namespace colltool::verify
