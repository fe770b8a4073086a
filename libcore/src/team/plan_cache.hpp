#pragma once

#include <memory>
#include <vector>

#include "plan/plan.hpp"
#include "selection/selection.hpp"

namespace colltool::team {

using namespace selection;

// A team's most recently used plans.
class PlanCache {
 public:
  static constexpr size_t capacity = 32;

  // Throws Error if the planner fails. The candidate must outlive the cache's content.
  std::shared_ptr<const plan::Plan> find_or_make(const Candidate& candidate, const colltool_shape& shape,
                                                 const colltool_call& call);
  void clear() { entries_.clear(); }

 private:
  struct Entry {
    const Candidate* candidate;
    colltool_call call;
    std::vector<colltool_block> send_blocks, recv_blocks;
    std::shared_ptr<const plan::Plan> plan;
    uint64_t last_use;
  };

  std::vector<Entry> entries_;
  uint64_t uses_ = 0;
};

}  // namespace colltool::team
