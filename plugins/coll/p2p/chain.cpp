// Pipelined chain: segments pass from neighbour to neighbour, so every link is busy at once. A reduction
// that must keep rank order runs as two chains that meet at the root.
// Preconditions: none.
// Cost: (p - 2 + s) (a + n b / s), plus n g / s in each step of a reduction.
#include "algorithms.hpp"
#include "tree.hpp"

namespace colltool::p2p {
namespace {

Tree chain_of(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  const int shift = b.call.commutative != 0 ? b.call.root : 0;
  const int rank = neighbour(b, -shift), root = b.call.root - shift;
  Tree tree{-1, {rank, rank <= root ? 0 : rank, rank >= root ? b.ranks : rank + 1}};
  if (rank != root) tree.parent = rank < root ? rank + 1 : rank - 1;
  if (tree.own.first < rank) tree.children.push_back({rank - 1, 0, rank});
  if (tree.own.end > rank + 1) tree.children.push_back({rank + 1, rank + 1, b.ranks});
  tree.rotate(shift, b.ranks);
  return tree;
}

// Receives the result of the ranks before this one where it does not destroy the input.
Place receive_prefix(Builder& b) {
  const Place prefix = b.call.in_place != 0 ? b.scratch(b.call.bytes) : recv_buffer;
  b.recv(b.rank - 1, prefix, b.call.bytes);
  return prefix;
}

}  // namespace

void chain_bcast(Builder& b) { bcast_down(b, chain_of(b)); }
void chain_reduce(Builder& b) { reduce_along(b, chain_of(b)); }

void chain_scan(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  const uint64_t bytes = b.call.bytes;
  if (b.rank > 0) b.reduce(recv_buffer, receive_prefix(b), b.input(), bytes);
  if (b.rank + 1 < b.ranks) b.send(b.rank + 1, b.rank > 0 ? recv_buffer : b.input(), bytes);
  if (b.rank == 0) b.copy(recv_buffer, b.input(), bytes);
}

void chain_exscan(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  const uint64_t bytes = b.call.bytes;
  if (b.ranks == 1) return;
  if (b.rank == 0) return b.send(1, b.input(), bytes);
  if (b.rank + 1 == b.ranks) return b.recv(b.rank - 1, recv_buffer, bytes);
  const Place prefix = receive_prefix(b);
  const Place onward = b.scratch(bytes);
  b.reduce(onward, prefix, b.input(), bytes);
  b.send(b.rank + 1, onward, bytes);
  b.copy(recv_buffer, prefix, bytes);
}

}  // namespace colltool::p2p
