// Which bytes a call or a step reads and writes.
#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace colltool::plan {

inline constexpr int buffer_count = COLLTOOL_SEGMENT_SCRATCH + 1;

struct Region {
  colltool_place place;
  uint64_t bytes;
  bool writes;

  int64_t end() const { return place.offset + static_cast<int64_t>(bytes); }
};

// Whether `rank` is given send_blocks and recv_blocks.
bool has_send_blocks(const colltool_call& call, int rank);
bool has_recv_blocks(const colltool_call& call, int rank);

// The inputs and then the outputs of one rank's call. None is empty.
std::vector<Region> footprint(const colltool_call& call, int ranks, int rank);

// The call of a collective step, with the operation of `parent`. It points into the plan.
colltool_call subgroup_call(const Plan& plan, const Step& step, const colltool_call& parent);

// Where a place of a collective step's own call lies in the plan's buffers.
colltool_place place_in_parent(const Step& step, colltool_place place);

// Replaces `regions` with what the step reads and then what it writes, over all segments, and with the
// gaps between its pieces. None is empty.
void list_regions(const Plan& plan, const Step& step, std::vector<Region>& regions);

}  // namespace colltool::plan
