// Allreduce with no single leader: a reduce-scatter gives each rank of a node one slice of the node's sum,
// the ranks with the same slice combine it across nodes, and an allgather shares the slices within the node.
// There are as many slices as the smallest node has ranks.
// Preconditions: none. With one node, a node of one rank, or interleaved ranks whose operands must stay in
// order, this is the simple variant.
// Cost: each node sends 2 n (N - 1) / N bytes if the step between nodes is optimal, spread over its ranks.
#include "algorithms.hpp"

namespace colltool::hier {

void sliced_allreduce(Builder& b) {
  const Grouping nodes = b.nodes();
  const int count = nodes.smallest();
  if (count == 1 || count == b.ranks || (b.call.commutative == 0 && !nodes.is_consecutive())) {
    return simple_allreduce(b);
  }
  const Group node{b.singles().nth_members(0, nodes, nodes.group_of(b.rank)), COLLTOOL_INTRA_NODE};
  const int index = node.members.index_of(b.rank);

  const uint64_t elements = b.call.bytes / b.call.element_bytes;
  const uint64_t short_bytes = elements / count * b.call.element_bytes;
  const auto long_slices = static_cast<int>(elements % count);
  const bool even = long_slices == 0 && node.members.size() == count;
  const std::vector<colltool_block> slices = blocks_of(even ? 0 : node.members.size(), [&](int slice) {
    return slice < count ? short_bytes + (slice < long_slices ? b.call.element_bytes : 0) : 0;
  });
  const colltool_block own =
      even ? colltool_block{static_cast<int64_t>(short_bytes * index), short_bytes} : slices[index];

  const Steps steps{b};
  const Place node_sum = b.scratch(own.bytes);
  steps.run(node,
            {.collective = even ? COLLTOOL_REDUCE_SCATTER_BLOCK : COLLTOOL_REDUCE_SCATTER,
             .bytes = own.bytes,
             .send_blocks = slices.data()},
            b.input(), node_sum);
  if (own.bytes != 0) {
    const Group across{nodes.nth_members(index, b.whole(), 0), COLLTOOL_INTER_NODE};
    steps.run(across, {.collective = COLLTOOL_ALLREDUCE, .bytes = own.bytes}, node_sum,
              recv_buffer + own.offset);
  }
  steps.run(node,
            {.collective = even ? COLLTOOL_ALLGATHER : COLLTOOL_ALLGATHERV,
             .in_place = 1,
             .bytes = own.bytes,
             .recv_blocks = slices.data()},
            recv_buffer, recv_buffer);
}

}  // namespace colltool::hier
