// The groups in which one rank takes part. Each group's lowest rank leads it, and stands for it in the stage
// above. Groups depend on neither root nor size, since each one costs the core a team. They come as
// lists that the core remembers, so finding them takes no walk through the ranks.
#pragma once

#include <colltool/plugin/planner.hpp>
#include <vector>

namespace colltool::hier {

using plugin::Builder;
using plugin::Grouping;
using plugin::Place;
using plugin::RankList;
using plugin::recv_buffer;
using plugin::send_buffer;

struct Group {
  RankList members;
  colltool_level level;
};

// The ranks of this one's node.
Group own_node(const Builder& b);

// The leaders of the `parts` within one group of the next coarser grouping.
struct Stage : Group {
  Grouping parts;
  int own;          // this rank's index in `members`
  int toward_root;  // the member that stands for the call's root, or -1
  bool is_top;      // whether the members stand for all ranks

  bool has_equal_parts() const { return parts.smallest() == parts.largest(); }
  // How many ranks the member stands for.
  uint64_t weight(int member) const { return parts.group_size(parts.group_of(members[member])); }
  // The member at which rooted data meets.
  int head() const { return is_top ? toward_root : 0; }
  bool heads() const { return own == head(); }
};

class Hierarchy {
 public:
  // The nodes of each leaf switch may form a group too.
  explicit Hierarchy(const Builder& b, bool by_switch = false);

  // All ranks, with every group in one piece and the groups in the order of their stages' members. Empty if
  // that is the order of the ranks.
  std::vector<int32_t> ranks_by_group() const;
  bool is_consecutive() const;

  std::vector<Stage> downwards() const { return {stages.rbegin(), stages.rend()}; }

  std::vector<Stage> stages;  // innermost first; none has fewer than two members
  int root_leader;            // the member of the top stage that stands for the root
  bool is_flat;               // the top stage is the only one, on all ranks
  bool is_regrouped = false;  // groups were cut up to keep operands in rank order

 private:
  std::vector<Grouping> groupings_;  // each coarser than the last, from single ranks to all
};

// Writes a collective step on the group, alone unless the plan is pipelined.
struct Steps {
  Builder& builder;
  bool pipelined = false;

  void run(const Group& group, const colltool_call& call, Place send, Place recv, int channel = 0) const {
    builder.collective(builder.listed_group(group.members, group.level, channel), call, send, recv,
                       !pipelined);
  }
};

// Leaves a call with blocks to one step among all ranks.
void pass_on(Builder& b);

// So many items are dealt out in shares that are runs, and as equal as can be.
inline int share_start(int share, int shares, int items) {
  return static_cast<int>(int64_t{share} * items / shares);
}
inline int share_of(int item, int shares, int items) {
  return static_cast<int>((int64_t{item + 1} * shares - 1) / items);
}
// -1 unless the item is the first of a share.
inline int share_started_by(int item, int shares, int items) {
  const int share = share_of(item, shares, items);
  return item < items && share_start(share, shares, items) == item ? share : -1;
}

// Blocks of bytes_of(0), bytes_of(1) and so on, one after another.
template <typename BytesOf>
std::vector<colltool_block> blocks_of(int count, BytesOf bytes_of) {
  std::vector<colltool_block> blocks(count);
  int64_t offset = 0;
  for (int index = 0; index < count; ++index) {
    blocks[index] = {offset, bytes_of(index)};
    offset += static_cast<int64_t>(blocks[index].bytes);
  }
  return blocks;
}

}  // namespace colltool::hier
