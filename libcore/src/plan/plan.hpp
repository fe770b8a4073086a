#pragma once

#include <colltool/plugin/planner.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "plan/neighbors.hpp"
#include "plan/sequence.hpp"

namespace colltool::plan {

enum class StepKind : uint8_t { send, recv, reduce, copy, fence, collective };

struct Step {
  StepKind kind;
  int32_t peer = -1;       // of a message; for a collective, its index in Plan::subgroup_calls
  colltool_place to{};     // written by recv, reduce and copy; a collective's recv buffer
  colltool_place from{};   // read by send and copy; the left operand; a collective's send buffer
  colltool_place right{};  // the right operand
  uint64_t bytes = 0;      // over all segments

  // The step starts once this many earlier steps of its segment have finished.
  uint32_t dependencies = 0;
  uint32_t first_successor = 0;  // in Plan::successors
  uint32_t successor_count = 0;

  // Sends to one peer, receives from one peer and collectives of one group each form a stream, whose
  // steps start (but need not finish) strictly in the order of segment, then position.
  int32_t stream = -1;
  uint32_t position = 0;

  // A copy's bytes may lie in equal pieces, which it takes in turn. Only in a plan that does not repeat.
  uint32_t pieces = 1;
  int32_t to_stride = 0, from_stride = 0;

  Step piece(uint32_t index) const {
    return {kind,
            peer,
            {to.buffer, to.offset + int64_t{to_stride} * index},
            {from.buffer, from.offset + int64_t{from_stride} * index},
            right,
            bytes / pieces};
  }
};

struct Subgroup {
  Sequence members;
  colltool_level level;
  int32_t channel;
  int32_t rank = 0;  // this rank's index in `members`
};

struct SubgroupCall {
  int32_t group;  // in Plan::groups
  colltool_collective collective;
  int32_t root;
  bool in_place;
  bool alone;
  std::vector<colltool_block> send_blocks, recv_blocks;  // empty where the call has none
  Neighbors neighbors;
};

// One rank's share of one call. It holds no addresses and never changes, so runs share it.
struct Plan {
  std::vector<Step> steps;  // every dependency points forward
  std::vector<uint32_t> successors;
  std::vector<std::vector<uint32_t>> streams;  // step indexes by position
  std::vector<Subgroup> groups;
  std::vector<SubgroupCall> subgroup_calls;

  // The steps run once for each segment; segment s starts when segment s - window has finished. Places
  // move on by segment_bytes each time, except in segment scratch, of which each of the `window`
  // segments in flight has a copy of its own.
  uint64_t segments = 1;
  uint64_t segment_bytes = 0;  // 0: the plan does not repeat
  uint32_t window = 1;

  uint64_t scratch_bytes = 0;
  uint64_t segment_scratch_bytes = 0;

  uint64_t all_scratch_bytes() const { return scratch_bytes + segment_scratch_bytes * window; }

  // After the first segment, a step with nothing left is skipped: it only takes its turn in its stream.
  uint64_t bytes_in_segment(const Step& step, uint64_t segment) const {
    if (segment_bytes == 0) return step.bytes;
    return std::min(segment_bytes, step.bytes - std::min(step.bytes, segment * segment_bytes));
  }

  int64_t offset_in_segment(colltool_place place, uint64_t segment) const {
    const bool rotates = place.buffer == COLLTOOL_SEGMENT_SCRATCH;
    return place.offset +
           static_cast<int64_t>(rotates ? segment % window * segment_scratch_bytes : segment * segment_bytes);
  }
};

// Runs the planner. Throws Error if it fails or misuses the builder.
Plan make_plan(colltool_planner planner, const colltool_shape& shape, const colltool_call& call,
               const int64_t* parameters);

}  // namespace colltool::plan
