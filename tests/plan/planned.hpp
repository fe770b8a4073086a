#pragma once

#include <colltool/plugin/planner.hpp>
#include <functional>

#include "plan/layout.hpp"
#include "plan/plan.hpp"

namespace colltool::test {

using Writer = std::function<void(plugin::Builder&)>;

inline const Writer* current_writer = nullptr;
inline void call_current_writer(plugin::Builder& b) { (*current_writer)(b); }

// Plans with a function that may have captures.
inline plan::Plan planned(const Writer& write, const colltool_call& call, const plan::Layout& layout,
                          int rank) {
  current_writer = &write;
  return plan::make_plan(plugin::planner<call_current_writer>, layout.shape(rank, 0), call, nullptr);
}

// On one node.
inline plan::Plan planned(const Writer& write, const colltool_call& call, int ranks, int rank) {
  return planned(write, call, plan::Layout({std::vector<int32_t>(ranks)}), rank);
}

}  // namespace colltool::test
