#include "lanes.hpp"

#include <algorithm>

namespace colltool::hier {

Lanes::Lanes(const Builder& b, int64_t leaders)
    : nodes(b.nodes()),
      node_number(nodes.group_of(b.rank)),
      node(own_node(b)),
      index(node.members.index_of(b.rank)),
      count(leaders == 0 ? nodes.smallest() : static_cast<int>(std::min<int64_t>(leaders, nodes.smallest()))),
      own(share_started_by(index, count, nodes.smallest())),
      whole_(b.whole()),
      can_slice_(count > 1 && nodes.groups() > 1 && (b.call.commutative != 0 || nodes.is_consecutive())) {}

Slices Lanes::uneven_slices(uint64_t offset, std::vector<colltool_block> blocks) const {
  const colltool_block own_slice{static_cast<int64_t>(offset) + blocks[index].offset, blocks[index].bytes};
  const uint64_t all_bytes = blocks.back().offset + blocks.back().bytes;
  return {offset, all_bytes, own_slice, std::move(blocks)};
}

void Lanes::run(const Steps& steps, const Slices& slices, colltool_call call, colltool_collective irregular,
                Place send, Place recv) const {
  if (slices.all_bytes == 0) return;
  if (!slices.uneven.empty()) call.collective = irregular;
  call.bytes = slices.own.bytes;
  call.send_blocks = call.recv_blocks = slices.uneven.data();
  steps.run(node, call, send, recv);
}

void Lanes::reduce_scatter(const Steps& steps, const Slices& slices, Place whole, Place own_sum) const {
  run(steps, slices, {.collective = COLLTOOL_REDUCE_SCATTER_BLOCK}, COLLTOOL_REDUCE_SCATTER,
      whole + slices.offset, own_sum);
}

void Lanes::allgather(const Steps& steps, const Slices& slices, Place whole) const {
  run(steps, slices, {.collective = COLLTOOL_ALLGATHER, .in_place = 1}, COLLTOOL_ALLGATHERV,
      whole + slices.offset, whole + slices.offset);
}

void Lanes::gather(const Steps& steps, const Slices& slices, int root, Place own_slice) const {
  run(steps, slices, {.collective = COLLTOOL_GATHER, .root = root, .in_place = root == index},
      COLLTOOL_GATHERV, own_slice, recv_buffer + slices.offset);
}

void Lanes::scatter(const Steps& steps, const Slices& slices, int root) const {
  run(steps, slices, {.collective = COLLTOOL_SCATTER, .root = root, .in_place = root == index},
      COLLTOOL_SCATTERV, recv_buffer + slices.offset, recv_buffer + slices.own.offset);
}

}  // namespace colltool::hier
