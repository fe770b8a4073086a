// The algorithms that compete, and which values of their parameters are worth a try.
#pragma once

#include "tune/spans.hpp"

namespace colltool::tune {

struct Entrant {
  Choice choice;  // with its default parameters
  Range bytes;    // where it can run
  std::vector<colltool_parameter> parameters;
  bool has_levels = false;

  bool is_algorithm_of(const Choice& other) const {
    return choice.component == other.component && choice.algorithm == other.algorithm;
  }
  // `from` with one parameter changed, in wide steps over all that makes sense for this call.
  std::vector<Choice> variants(const Choice& from, uint64_t message_bytes, int ranks) const;
  // `from` with one parameter halved or doubled, if it has left its default.
  std::vector<Choice> neighbours(const Choice& from) const;
};

// Whether it would serve the calls that are timed, whose sums round.
inline bool takes_doubles(const registry::Algorithm& algorithm) {
  return (algorithm.needs & COLLTOOL_NEEDS_EXACT) == 0 || !is_reduction(algorithm.collective);
}

// All that selection would let serve this team, and native.
std::vector<Entrant> eligible_entrants(const selection::Policy& policy, const registry::Registry& registry,
                                       const selection::TeamFacts& team, Collective collective);

}  // namespace colltool::tune
