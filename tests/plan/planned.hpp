#pragma once

#include <colltool/plugin/planner.hpp>
#include <functional>

#include "plan/layout.hpp"
#include "plan/plan.hpp"

namespace colltool::test {

using Writer = std::function<void(plugin::Builder&)>;

inline const Writer* current_writer = nullptr;
inline void call_current_writer(plugin::Builder& b) { (*current_writer)(b); }

// Plans with a function that may have captures, on one node.
inline plan::Plan planned(const Writer& write, const colltool_call& call, int ranks, int rank) {
  current_writer = &write;
  const plan::Layout one_node({std::vector<int32_t>(ranks)});
  return plan::make_plan(plugin::planner<call_current_writer>, one_node.shape(rank, 0), call, nullptr);
}

}  // namespace colltool::test
