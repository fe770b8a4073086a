#pragma once

#include <vector>

#include "engine/neighbours.hpp"
#include "plan/layout.hpp"
#include "team/context.hpp"

namespace colltool::team {

// Who is in a team, and where. It never changes, so a communicator's duplicates share it.
struct Membership {
  // `context_ranks` must hold this rank.
  Membership(Context& context, std::vector<int> context_ranks, rules::Level level);
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;

  std::vector<int> members;      // context ranks
  std::vector<int> arena_ranks;  // of the members; of use only when all share the arena
  TeamFacts facts;
  colltool_shape shape{};
  engine::Neighbours neighbours;

 private:
  void group_by_levels(const Placement& placement);

  std::optional<plan::Layout> layout_;
};

}  // namespace colltool::team
