// How well an algorithm fits a team and a message size, by what it declares.
#pragma once

#include "rules/model.hpp"
#include "selection/selection.hpp"

namespace colltool::selection {

inline constexpr uint64_t largest_estimated_bytes = 1 << 30;

// The messages for which staging a GPU's buffers costs less than we gain. Where only some ranks know the
// sizes, nothing is certain to be that short.
rules::Range stageable_bytes(Collective collective, int ranks);

// What the algorithm needs and the team or the message lacks, or "".
std::string unmet_need(const registry::Algorithm& algorithm, const TeamFacts& team, uint64_t bytes);

// In nanoseconds; 0 if the algorithm has no opinion.
uint64_t estimate(const registry::Algorithm& algorithm, const TeamFacts& team, uint64_t bytes);

// The listed order, but first the one with the least estimate, then those that suit.
std::vector<const registry::Algorithm*> by_preference(std::vector<const registry::Algorithm*> algorithms,
                                                      const TeamFacts& team, uint64_t bytes);

}  // namespace colltool::selection
