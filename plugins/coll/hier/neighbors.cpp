// The neighborhood collectives. Edges within a node form a neighborhood collective of that level, which
// runs while the messages of the other edges travel.
// Cost: one message for each edge that leaves the node.
#include "algorithms.hpp"

namespace colltool::hier {
namespace {

struct NodeEdges {
  std::vector<int32_t> peers;  // The node's ranks are in rank order, so these stay sorted by distance.
  std::vector<colltool_block> blocks;
};

template <typename Message>
NodeEdges split_edges(RankList node, std::span<const int32_t> peers, const colltool_block* blocks,
                      Message message) {
  NodeEdges edges;
  for (size_t at = 0; at < peers.size(); ++at) {
    const int index = node.index_of(peers[at]);
    if (index < 0) {
      message(peers[at], blocks[at]);
      continue;
    }
    edges.peers.push_back(index);
    edges.blocks.push_back(blocks[at]);
  }
  return edges;
}

}  // namespace

void split_among_neighbors(Builder& b) {
  const RankList node = own_node(b).members;
  const NodeEdges in = split_edges(
      node, b.sources(), b.call.recv_blocks,
      [&](int peer, colltool_block block) { b.recv(peer, recv_buffer + block.offset, block.bytes); });
  const NodeEdges out = split_edges(
      node, b.targets(), b.call.send_blocks,
      [&](int peer, colltool_block block) { b.send(peer, send_buffer + block.offset, block.bytes); });
  const colltool_neighbors neighbors{sizeof neighbors, static_cast<int32_t>(out.peers.size()),
                                     static_cast<int32_t>(in.peers.size()), out.peers.data(),
                                     in.peers.data()};
  b.collective(b.listed_group(node, COLLTOOL_INTRA_NODE),
               {.collective = b.call.collective,
                .send_blocks = out.blocks.data(),
                .recv_blocks = in.blocks.data(),
                .neighbors = &neighbors},
               send_buffer, recv_buffer);
}

}  // namespace colltool::hier
