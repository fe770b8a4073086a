#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/transport.hpp"
#include "plan/plan.hpp"
#include "plan/sequence.hpp"
#include "registry/registry.hpp"

namespace colltool::engine {

// All that one kind of call needs in order to start. It never changes, so operations share it. At most one
// of `start`, `sit_out`, `plan` and `host_group` is set.
struct Binding {
  const registry::Algorithm* algorithm = nullptr;  // null: the host MPI, or a user's schedule
  bool is_for_host = false;                        // the caller hands the whole call to the host MPI
  bool suits_range = false;                        // it serves every ordinary call in a range of sizes
  const char* note = "";                           // for the report: why no better choice serves

  // A direct algorithm.
  decltype(colltool_direct::start) start = nullptr;
  decltype(colltool_direct::advance) advance = nullptr;
  decltype(colltool_direct::sit_out) sit_out = nullptr;
  bool takes_packer = false;
  void* state = nullptr;
  std::vector<int64_t> parameters;

  // A plan.
  std::optional<plan::Plan> plan;
  Transport* transport = nullptr;
  plan::Sequence peers;  // the context rank of each of the team's ranks
  int first_tag = 0;     // an operation adds its lane
  bool takes_any_lane = false;
  // Two for each subgroup call: for whole segments, and for a shorter last one. Null where never run.
  std::vector<std::shared_ptr<const Binding>> children;
  // For reduce steps that name an operation of their own.
  std::vector<std::shared_ptr<const colltool_reducer>> reducers;

  // A subgroup's step that the host MPI does.
  HostGroup* host_group = nullptr;
  bool may_block = false;
};

}  // namespace colltool::engine
