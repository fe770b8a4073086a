// Several leaders on each node. The first leaders of all nodes form a lane, the second ones another, and so
// on, and each lane takes a slice of the data across the network. There are at most as many lanes as the
// smallest node has ranks. Fewer leaders are spread over the node, to be near more of its network cards.
#pragma once

#include "hierarchy.hpp"

namespace colltool::hier {

// Where the ranks of a node have their slices of something, one after another from `offset` on.
struct Slices {
  uint64_t offset, all_bytes;
  colltool_block own;                  // from the start of the whole; empty unless this rank leads
  std::vector<colltool_block> uneven;  // by rank of the node; none if all have equal slices
};

class Lanes {
 public:
  // 0 leaders are as many as there can be.
  Lanes(const Builder& b, int64_t leaders);

  // Whether the call can go in several lanes between several nodes.
  bool can_slice() const { return can_slice_; }
  bool leads() const { return own >= 0; }
  // The leader's index within its node.
  int leader(int lane) const { return share_start(lane, count, nodes.smallest()); }
  // For a leader: its lane, whose members have the numbers of their nodes.
  Group across() const { return {nodes.nth_members(index, whole_, 0), COLLTOOL_INTER_NODE}; }
  // For a leader: its like on a node. The numbers go round.
  int peer_on(int other) const { return nodes.member((other + nodes.groups()) % nodes.groups(), index); }

  // Where slices are made of ranks' blocks, a lane carries those of a node from this index to the next
  // lane's.
  int first_carried(int of_node, int lane) const {
    return share_start(lane, count, nodes.group_size(of_node));
  }

  template <typename BytesOf>
  Slices slices(uint64_t offset, BytesOf bytes_of_lane) const {
    const uint64_t first = bytes_of_lane(0);
    bool is_even = node.members.size() == count;
    for (int lane = 1; is_even && lane < count; ++lane) is_even = bytes_of_lane(lane) == first;
    if (is_even) return {offset, first * count, {static_cast<int64_t>(offset + first * index), first}, {}};
    return uneven_slices(offset,
                         blocks_of(node.members.size(), [&, lane = 0](int member) mutable -> uint64_t {
                           return lane < count && leader(lane) == member ? bytes_of_lane(lane++) : 0;
                         }));
  }

  // Steps within the node. `whole` is the place from which the slices' offset counts.
  void reduce_scatter(const Steps& steps, const Slices& slices, Place whole, Place own_sum) const;
  void allgather(const Steps& steps, const Slices& slices, Place whole) const;
  // The root's slice stays in its place in the recv buffer.
  void gather(const Steps& steps, const Slices& slices, int root, Place own_slice) const;
  void scatter(const Steps& steps, const Slices& slices, int root) const;

  const Grouping nodes;
  const int node_number;
  const Group node;
  const int index;  // of this rank within its node
  const int count;
  const int own;  // this rank's lane, or -1

 private:
  Slices uneven_slices(uint64_t offset, std::vector<colltool_block> blocks) const;
  void run(const Steps& steps, const Slices& slices, colltool_call call, colltool_collective irregular,
           Place send, Place recv) const;

  Grouping whole_;
  bool can_slice_;
};

}  // namespace colltool::hier
