// The groups in which one rank takes part. Each group's lowest rank leads it, and stands for it in the stage
// above. Groups depend on neither root nor size, since each one costs the core a team.
#pragma once

#include <colltool/plugin/planner.hpp>
#include <vector>

namespace colltool::hier {

using plugin::Builder;
using plugin::Place;
using plugin::recv_buffer;
using plugin::send_buffer;

// Numbers each rank's group, in the order of the groups' lowest ranks.
using Partition = std::vector<int32_t>;

struct Stage {
  colltool_level level = COLLTOOL_INTRA_NODE;
  std::vector<int32_t> members;
  std::vector<uint64_t> weights;  // how many ranks each member stands for
  int own = 0;                    // this rank's index in `members`
  int toward_root = -1;           // the member that stands for the call's root, if one does
  bool is_top = false;            // whether the members stand for all ranks

  // The member at which rooted data meets.
  int head() const { return is_top ? toward_root : 0; }
  bool heads() const { return own == head(); }
};

class Hierarchy {
 public:
  explicit Hierarchy(const Builder& b);

  // All ranks, with every group in one piece and the groups in the order of their stages' members.
  std::vector<int32_t> ranks_by_group() const;

  std::vector<Stage> stages;  // innermost first; none has fewer than two members
  int root_leader;            // the member of the top stage that stands for the root
  bool is_flat;               // the top stage is the only one, on all ranks
  bool is_regrouped = false;  // groups were cut up to keep operands in rank order

 private:
  int ranks_;
  std::vector<Partition> partitions_;  // each coarser than the last, from single ranks to all
};

Partition nodes_of(const Builder& b);
int group_count(const Partition& partition);
bool is_consecutive(const Partition& partition);

// Writes a collective step on the stage's group, alone unless the plan is pipelined.
struct Steps {
  Builder& builder;
  bool pipelined = false;

  void run(const Stage& stage, const colltool_call& call, Place send, Place recv, int channel = 0) const {
    builder.collective(builder.group(stage.members, stage.level, channel), call, send, recv, !pipelined);
  }
};

// Blocks of the given sizes, one after another.
std::vector<colltool_block> blocks_of(const std::vector<uint64_t>& counts, uint64_t unit_bytes);
bool are_equal(const std::vector<colltool_block>& blocks);

}  // namespace colltool::hier
