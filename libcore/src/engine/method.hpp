#pragma once

#include <memory>
#include <vector>

#include "engine/transport.hpp"
#include "plan/plan.hpp"

namespace colltool::engine {

// How a team's ranks are addressed. Each rank chooses the tags on which it receives.
struct Addresses {
  Transport* transport = nullptr;
  const std::vector<int>* peers = nullptr;  // context ranks
  std::vector<int> first_tags;              // by rank
  int rank = 0;
};

// A way to run one call, with every choice made: one of `kernel`, `plan` and `native`, or nothing to do.
struct Method {
  const colltool_direct* kernel = nullptr;
  void* state = nullptr;
  const int64_t* parameters = nullptr;

  std::shared_ptr<const plan::Plan> plan;
  const Addresses* addresses = nullptr;
  int lane = 0;  // added to the first tag
  // Two for each subgroup call: for whole segments, and for a shorter last one.
  std::vector<Method> children;
  // For reduce steps that name an operation of their own.
  std::span<const std::shared_ptr<const colltool_reducer>> reducers;

  NativeGroup* native = nullptr;
  bool may_block = false;
};

// The call that a subgroup step makes for `bytes` of its data.
inline colltool_call subgroup_call(const plan::SubgroupCall& step, uint64_t bytes,
                                   const colltool_call& parent, bool reduces) {
  return {sizeof(colltool_call),
          step.collective,
          step.root,
          step.in_place,
          reduces ? parent.commutative : 1,
          reduces ? parent.element_bytes : 1,
          bytes,
          step.send_blocks.empty() ? nullptr : step.send_blocks.data(),
          step.recv_blocks.empty() ? nullptr : step.recv_blocks.data()};
}

}  // namespace colltool::engine
