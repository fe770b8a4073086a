// Allreduce with no single leader: a reduce-scatter gives each rank of a node one slice of the node's sum,
// the ranks with the same slice combine it across nodes, and an allgather shares the slices within the node.
// There are as many slices as the smallest node has ranks.
// Preconditions: none. With one node, a node of one rank, or interleaved ranks whose operands must stay in
// order, this is the simple variant.
// Cost: each node sends 2 n (N - 1) / N bytes if the step between nodes is optimal, spread over its ranks.
#include <algorithm>

#include "algorithms.hpp"

namespace colltool::hier {
namespace {

struct Grid {
  Stage node;
  Stage across;  // the ranks with this one's index on their nodes
  int slices;
};

Grid grid_of(const Builder& b, const Partition& nodes) {
  Grid grid{{COLLTOOL_INTRA_NODE}, {COLLTOOL_INTER_NODE, std::vector<int32_t>(group_count(nodes))}};
  const auto index = static_cast<int>(std::count(nodes.begin(), nodes.begin() + b.rank, nodes[b.rank]));
  std::vector<int> seen(grid.across.members.size());
  for (int rank = 0; rank < b.ranks; ++rank) {
    if (nodes[rank] == nodes[b.rank]) grid.node.members.push_back(rank);
    if (seen[nodes[rank]]++ == index) grid.across.members[nodes[rank]] = rank;
  }
  grid.node.own = index;
  grid.slices = *std::min_element(seen.begin(), seen.end());
  return grid;
}

std::vector<colltool_block> slices_of(const Builder& b, const Grid& grid) {
  const uint64_t elements = b.call.bytes / b.call.element_bytes;
  std::vector<uint64_t> counts(grid.node.members.size());
  for (int slice = 0; slice < grid.slices; ++slice) {
    counts[slice] = elements / grid.slices + (static_cast<uint64_t>(slice) < elements % grid.slices ? 1 : 0);
  }
  return blocks_of(counts, b.call.element_bytes);
}

}  // namespace

void sliced_allreduce(Builder& b) {
  const Partition nodes = nodes_of(b);
  const Grid grid = grid_of(b, nodes);
  if (grid.slices == 1 || grid.slices == b.ranks || (b.call.commutative == 0 && !is_consecutive(nodes))) {
    return simple_allreduce(b);
  }
  const Steps steps{b};
  const std::vector<colltool_block> slices = slices_of(b, grid);
  const bool even = are_equal(slices);
  const colltool_block own = slices[grid.node.own];
  const Place node_sum = b.scratch(own.bytes);
  steps.run(grid.node,
            {.collective = even ? COLLTOOL_REDUCE_SCATTER_BLOCK : COLLTOOL_REDUCE_SCATTER,
             .bytes = own.bytes,
             .send_blocks = slices.data()},
            b.input(), node_sum);
  if (own.bytes != 0)
    steps.run(grid.across, {.collective = COLLTOOL_ALLREDUCE, .bytes = own.bytes}, node_sum,
              recv_buffer + own.offset);
  steps.run(grid.node,
            {.collective = even ? COLLTOOL_ALLGATHER : COLLTOOL_ALLGATHERV,
             .in_place = 1,
             .bytes = own.bytes,
             .recv_blocks = slices.data()},
            recv_buffer, recv_buffer);
}

}  // namespace colltool::hier
