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

}  // namespace colltool::engine
