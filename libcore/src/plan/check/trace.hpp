#pragma once

#include "plan/check/program.hpp"

namespace colltool::plan {

// One way in which the programs, which have no collective steps, can run to their end.
struct Trace {
  struct Event {
    int32_t rank;
    uint32_t step;
  };

  std::vector<Event> events;  // each step, as it finishes; a send comes just before its receive
  std::vector<std::vector<uint32_t>> partners;  // by rank and step: the other end of a message
  uint32_t rounds = 0;                          // the longest chain of messages that wait for one another
};

// Runs the programs with sends that wait for their receives. Throws Fault if a message has no partner of
// its size, or if ranks wait for one another.
Trace simulate(const Programs& programs);

// Throws Fault if some rank could finish before another has started, even if no send waits.
void check_barrier(const Programs& programs, const Trace& trace);

}  // namespace colltool::plan
