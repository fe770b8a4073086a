// The reduce-scatters with several leaders on each node, each of which gets the node's sum of the blocks that
// its lane carries. The sliced variant sorts the vector by lane, and has one step within the node and one in
// each lane. The ring sorts nothing: it has one step within the node for each node's blocks, and passes the
// sums on by messages while it works on the next. At the end a leader hands out the blocks of other ranks.
// Preconditions: none. With one node, one leader, or interleaved ranks whose operands must stay in order,
// these are the simple variant. Where operands must stay in order, the ring is the sliced one.
// Cost: each node sends n (N - 1) / N bytes, spread over its leaders. Sliced: a local copy of the vector, and
// the sum of the two steps. Ring: N rounds, and the slower of the node and the network sets the time.
#include <algorithm>
#include <array>

#include "algorithms.hpp"
#include "node_blocks.hpp"

namespace colltool::hier {
namespace {

// For the finished blocks that this rank's lane carries for its node.
Place place_for_results(Builder& b, const Lanes& lanes, uint64_t bytes) {
  const bool is_only_own = lanes.leads() &&
                           lanes.first_carried(lanes.node_number, lanes.own) == lanes.index &&
                           lanes.first_carried(lanes.node_number, lanes.own + 1) == lanes.index + 1;
  return is_only_own ? recv_buffer : b.scratch(bytes);
}

void hand_out(Builder& b, const Lanes& lanes, const Blocks& blocks, Place results) {
  const RankList node = lanes.node.members;
  const int carrier = node[lanes.leader(share_of(lanes.index, lanes.count, node.size()))];
  if (carrier != b.rank && b.call.bytes != 0) b.recv(carrier, recv_buffer, b.call.bytes);
  if (!lanes.leads()) return;
  const int end = lanes.first_carried(lanes.node_number, lanes.own + 1);
  for (int index = lanes.first_carried(lanes.node_number, lanes.own); index < end; ++index) {
    const uint64_t bytes = blocks[node[index]].bytes;
    if (bytes == 0) continue;
    index == lanes.index ? b.copy(recv_buffer, results, bytes) : b.send(node[index], results, bytes);
    results = results + bytes;
  }
}

}  // namespace

void sliced_reduce_scatter(Builder& b) {
  const Lanes lanes(b, b.parameter(0));
  if (!lanes.can_slice()) return reduce_scatter_through({b}, Hierarchy(b));
  b.join_copies();
  const Steps steps{b};
  const Blocks blocks(b);
  const int nodes = lanes.nodes.groups();
  std::vector<int32_t> order;
  std::vector<uint64_t> lane_bytes(lanes.count), node_bytes(nodes);  // the latter in this rank's lane
  for (int lane = 0; lane < lanes.count; ++lane) {
    for (int node = 0; node < nodes; ++node) {
      for (int index = lanes.first_carried(node, lane), end = lanes.first_carried(node, lane + 1);
           index < end; ++index) {
        const uint64_t bytes = blocks[order.emplace_back(lanes.nodes.member(node, index))].bytes;
        lane_bytes[lane] += bytes;
        if (lane == lanes.own) node_bytes[node] += bytes;
      }
    }
  }

  const Slices slices = lanes.slices(0, [&](int lane) { return lane_bytes[lane]; });
  const Place sum = b.scratch(slices.own.bytes);
  lanes.reduce_scatter(steps, slices, Sorting(b, blocks, order).sorted(send_buffer), sum);
  const uint64_t own_bytes = node_bytes[lanes.node_number];
  const Place results = place_for_results(b, lanes, own_bytes);
  if (slices.own.bytes != 0) {
    const bool is_even = std::ranges::count(node_bytes, own_bytes) == nodes;
    const std::vector<colltool_block> parts = blocks_of(nodes, [&](int node) { return node_bytes[node]; });
    steps.run(lanes.across(),
              {.collective = is_even ? COLLTOOL_REDUCE_SCATTER_BLOCK : COLLTOOL_REDUCE_SCATTER,
               .bytes = own_bytes,
               .send_blocks = parts.data()},
              sum, results);
  }
  hand_out(b, lanes, blocks, results);
}

void ring_reduce_scatter(Builder& b) {
  const Lanes lanes(b, b.parameter(0));
  if (!lanes.can_slice() || b.call.commutative == 0) return sliced_reduce_scatter(b);
  const Steps steps{b, true};
  const Blocks blocks(b);
  const NodeBlocks sorted(b, blocks, lanes);
  const Place all = sorted.sorted(send_buffer);
  const int nodes = lanes.nodes.groups(), here = lanes.node_number;
  const auto own_bytes = [&](int node) {
    return lanes.leads() ? sorted.carried(lanes.own, node, node).bytes : 0;
  };
  uint64_t longest = 0;
  for (int node = 0; node < nodes; ++node) longest = std::max(longest, own_bytes(node));

  // Rounds take these places in turn, so the node may be this far ahead of the network.
  constexpr int window = 4;
  std::array<Place, window> sums{}, arrivals{};
  for (int slot = 0; slot < std::min(window, nodes - 1); ++slot) {
    sums[slot] = b.scratch(longest);
    arrivals[slot] = b.scratch(longest);
  }
  const Place results = place_for_results(b, lanes, own_bytes(here));
  for (int round = 0; round < nodes; ++round) {
    const int node = (here + 1 + round) % nodes;
    const Place sum = node == here ? results : sums[round % window];
    lanes.reduce_scatter(steps, sorted.slices_of(node), all, sum);
    const uint64_t bytes = own_bytes(node);
    if (bytes == 0) continue;
    if (round > 0) {
      const Place arrival = arrivals[(round - 1) % window];
      b.recv(lanes.peer_on(here + 1), arrival, bytes);
      b.reduce(sum, arrival, sum, bytes);
    }
    if (node != here) b.send(lanes.peer_on(here - 1), sum, bytes);
  }
  hand_out(b, lanes, blocks, results);
}

}  // namespace colltool::hier
