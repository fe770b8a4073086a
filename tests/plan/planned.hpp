#pragma once

#include <colltool/plugin/planner.hpp>
#include <functional>

#include "plan/plan.hpp"

namespace colltool::test {

using Writer = std::function<void(plugin::Builder&)>;

inline const Writer* current_writer = nullptr;
inline void call_current_writer(plugin::Builder& b) { (*current_writer)(b); }

// Plans with a function that may have captures, on one node.
inline plan::Plan planned(const Writer& write, const colltool_call& call, int ranks, int rank) {
  current_writer = &write;
  const std::vector<int32_t> nodes(ranks);
  const int32_t* levels[] = {nodes.data()};
  return plan::make_plan(plugin::planner<call_current_writer>,
                         {sizeof(colltool_shape), ranks, rank, 1, levels}, call, nullptr);
}

}  // namespace colltool::test
