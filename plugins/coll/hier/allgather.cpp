// Long allgathers, in which a node shares the blocks that have arrived while the next ones travel. Leaders
// pass the nodes' blocks around a ring, by messages. A single leader first doubles what it holds until that
// is a batch, and then passes on whole batches, which it broadcasts to its node. Several leaders each pass on
// a slice of one node's blocks, and an allgather joins the slices.
// Preconditions: none. On one node the call is one step of that level.
// Cost: each node sends and receives the others' blocks once, in N - 1 rounds, or in log g + N / g with g
// nodes to a batch. The slower of the network and the node sets the time. One local copy of all blocks if
// ranks are interleaved or an allgatherv has gaps.
#include <algorithm>

#include "algorithms.hpp"
#include "node_blocks.hpp"

namespace colltool::hier {
namespace {

// Every receive that has started is polled.
constexpr int most_rounds_in_flight = 32;

// Nodes that follow one another, and may go round past the last.
struct NodeRange {
  int first, count;

  // With the first and the last node of each piece that does not go round.
  template <typename Visit>
  void for_pieces(int nodes, Visit visit) const {
    for (int begin = first % nodes, left = count; left > 0; begin = 0) {
      const int length = std::min(left, nodes - begin);
      visit(begin, begin + length - 1);
      left -= length;
    }
  }
};

void allgather_own_node(const Steps& steps, const Lanes& lanes, const Blocks& blocks, Place first) {
  const RankList members = lanes.node.members;
  if (members.size() == 1) return;
  const std::vector<colltool_block> uneven = blocks_of(
      blocks.are_equal() ? 0 : members.size(), [&](int index) { return blocks[members[index]].bytes; });
  steps.run(lanes.node,
            {.collective = uneven.empty() ? COLLTOOL_ALLGATHER : COLLTOOL_ALLGATHERV,
             .in_place = 1,
             .bytes = blocks[members[lanes.index]].bytes,
             .recv_blocks = uneven.data()},
            first, first);
}

// Only a single lane can take batches of several nodes, since a lane's slices of them lie apart.
void allgather_around(Builder& b, const Lanes& lanes, const Blocks& blocks, int batch) {
  const int nodes = lanes.nodes.groups(), here = lanes.node_number;
  if (nodes == 1) return pass_on(b);
  const Steps steps{b, true};
  const NodeBlocks sorted(b, blocks, lanes);
  const Place all = sorted.area_for(recv_buffer);
  const auto transfer = [&](auto message, int other_node, NodeRange range) {
    range.for_pieces(nodes, [&](int first, int last) {
      const colltool_block slice = sorted.carried(lanes.own, first, last);
      if (slice.bytes != 0) (b.*message)(lanes.peer_on(other_node), all + slice.offset, slice.bytes);
    });
  };
  const auto share = [&](int first, int last) {
    if (lanes.count > 1) return lanes.allgather(steps, sorted.slices_of(first), all);
    if (lanes.node.members.size() == 1) return;
    const colltool_block piece = sorted.carried(0, first, last);
    steps.run(lanes.node, {.collective = COLLTOOL_BCAST, .bytes = piece.bytes}, all + piece.offset,
              all + piece.offset);
  };

  b.copy(all + sorted.offset_of(here, lanes.index), b.input(), b.call.bytes);
  allgather_own_node(steps, lanes, blocks, all + sorted.offset_of(here, 0));
  NodeRange arrived{here, 0};
  for (int held = 1, round = 1; held < nodes; held += arrived.count, ++round) {
    const int distance = std::min(held, batch), count = std::min(distance, nodes - held);
    if (lanes.leads()) {
      transfer(&Builder::send, here - distance, {here + held - distance, count});
      transfer(&Builder::recv, here + distance, {here + held, count});
    }
    // After the send, which would otherwise wait for an allgather that writes to the same bytes.
    arrived.for_pieces(nodes, share);
    arrived = {here + held, count};
    if (round % most_rounds_in_flight == 0) b.fence();
  }
  arrived.for_pieces(nodes, share);
  sorted.unsort_from(all);
}

}  // namespace

void ring_allgather(Builder& b) {
  const Lanes lane(b, 1);
  const Blocks blocks(b);
  const uint64_t nodes = lane.nodes.groups(), node_bytes = std::max<uint64_t>(blocks.all_bytes() / nodes, 1);
  allgather_around(b, lane, blocks,
                   static_cast<int>(std::clamp<uint64_t>(b.parameter(0) / node_bytes, 1, nodes)));
}

void sliced_allgather(Builder& b) { allgather_around(b, Lanes(b, b.parameter(0)), Blocks(b), 1); }

}  // namespace colltool::hier
