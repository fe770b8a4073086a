// Linear: every message goes straight from its source to its destination, and all are posted at once.
// Allreduce and barrier meet at rank 0.
// Preconditions: none.
// Cost: (p - 1) a at the root, or at every rank of an allgather or alltoall, and each byte moves once
// for each rank that needs it.
#include "algorithms.hpp"
#include "tree.hpp"

namespace colltool::p2p {
namespace {

Tree star_around_root(const Builder& b) { return star_tree(b.rank, {b.call.root, 0, b.ranks}); }

}  // namespace

void linear_barrier(Builder& b) { barrier_along(b, star_around_root(b)); }
void linear_bcast(Builder& b) { bcast_down(b, star_around_root(b)); }
void linear_reduce(Builder& b) { reduce_along(b, star_around_root(b)); }
void linear_allreduce(Builder& b) { allreduce_along(b, star_around_root(b)); }
void linear_allgather(Builder& b) { allgather_in_windows(b, b.ranks); }
void linear_alltoall(Builder& b) { alltoall_in_windows(b, b.ranks); }

// Empty blocks travel too, as they do in MPI libraries, where a receiver may offer room that stays unused.
void linear_among_neighbors(Builder& b) {
  size_t own_edges = 0;  // They come first in both lists.
  for (; own_edges < std::min(b.targets().size(), b.sources().size()) && b.targets()[own_edges] == b.rank;)
    ++own_edges;
  for (size_t at = own_edges; at < b.sources().size(); ++at)
    b.recv(b.sources()[at], recv_buffer + b.call.recv_blocks[at].offset, b.call.recv_blocks[at].bytes);
  for (size_t at = own_edges; at < b.targets().size(); ++at)
    b.send(b.targets()[at], send_buffer + b.call.send_blocks[at].offset, b.call.send_blocks[at].bytes);
  for (size_t at = 0; at < own_edges; ++at) {
    const colltool_block from = b.call.send_blocks[at], to = b.call.recv_blocks[at];
    if (from.bytes > to.bytes) throw std::length_error("a block for this rank itself does not fit");
    b.copy(recv_buffer + to.offset, send_buffer + from.offset, from.bytes);
  }
}

void linear_gather(Builder& b) {
  if (b.rank != b.call.root) return send_data(b, b.call.root, send_buffer, b.call.bytes);
  const Pieces blocks = Pieces::received(b);
  for (int distance = 1; distance < b.ranks; ++distance) {
    const int peer = neighbour(b, distance);
    recv_data(b, peer, recv_buffer + blocks.offset(peer), blocks.bytes(peer));
  }
  // Programs often give a gatherv more room than is sent, which MPI libraries tolerate.
  b.copy(recv_buffer + blocks.offset(b.rank), b.input(), b.call.bytes);
}

void linear_scatter(Builder& b) {
  if (b.rank != b.call.root) return recv_data(b, b.call.root, recv_buffer, b.call.bytes);
  const Pieces blocks = Pieces::sent(b);
  for (int distance = 1; distance < b.ranks; ++distance) {
    const int peer = neighbour(b, distance);
    send_data(b, peer, send_buffer + blocks.offset(peer), blocks.bytes(peer));
  }
  if (b.call.in_place == 0) b.copy(recv_buffer, send_buffer + blocks.offset(b.rank), blocks.bytes(b.rank));
}

}  // namespace colltool::p2p
