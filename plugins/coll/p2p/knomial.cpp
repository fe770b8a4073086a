// K-nomial trees: k neighbouring blocks of 1, k, k^2, ... ranks join under one leader, which is the root
// if they hold it and otherwise their first rank. Ranks are not rotated, so operands and blocks stay in
// rank order for any root. Radix 2 gives the binomial tree.
// Preconditions: none.
// Cost: ceil(log_k p) rounds of up to k - 1 messages. With radix 2, L (a + n b) for bcast,
// L (a + n b + n g) for reduce, their sum for allreduce, and L a + f n b for gather and scatter.
#include "algorithms.hpp"
#include "tree.hpp"

namespace colltool::p2p {
namespace {

Tree knomial_of(const Builder& b) { return knomial_tree(b.ranks, b.rank, b.call.root, b.parameter(0)); }

Tree segmented_knomial_of(Builder& b) {
  b.repeat(b.parameter(1), b.parameter(2));
  return knomial_of(b);
}

uint64_t subtree_bytes(const Builder& b, const Tree& tree) {
  return b.call.bytes * (tree.own.end - tree.own.first);
}

}  // namespace

Tree knomial_tree(int ranks, int rank, int root, int64_t radix) {
  int round = 0;
  const auto block_at = [&](int64_t first, int64_t length) {
    const auto begin = static_cast<int>(first),
               end = static_cast<int>(std::min<int64_t>(first + length, ranks));
    return Subtree{root >= begin && root < end ? root : begin, begin, end, round};
  };
  Tree tree{-1, block_at(rank, 1)};
  for (int64_t length = 1; length < ranks; length *= radix, ++round) {
    const Subtree joined = block_at(rank - rank % (length * radix), length * radix);
    if (joined.rank != rank) {
      tree.parent = joined.rank;
      break;
    }
    for (int64_t first = tree.own.first - length; first >= joined.first; first -= length) {
      tree.children.push_back(block_at(first, length));
    }
    for (int64_t first = tree.own.end; first < joined.end; first += length) {
      tree.children.push_back(block_at(first, length));
    }
    tree.own = joined;
  }
  return tree;
}

void knomial_barrier(Builder& b) { barrier_along(b, knomial_of(b)); }
void knomial_bcast(Builder& b) { bcast_down(b, segmented_knomial_of(b), b.parameter(1)); }
void knomial_reduce(Builder& b) { reduce_along(b, segmented_knomial_of(b)); }
void knomial_allreduce(Builder& b) { allreduce_along(b, segmented_knomial_of(b), b.parameter(1)); }

void knomial_gather(Builder& b) {
  const Tree tree = knomial_of(b);
  if (tree.parent >= 0 && tree.children.empty()) return b.send(tree.parent, send_buffer, b.call.bytes);
  const Place area = tree.parent < 0 ? recv_buffer : b.scratch(subtree_bytes(b, tree));
  b.copy(area + b.call.bytes * (b.rank - tree.own.first), b.input(), b.call.bytes);
  gather_up(b, tree, Pieces::received(b), area);
}

void knomial_scatter(Builder& b) {
  const Tree tree = knomial_of(b);
  const Place area = tree.parent < 0         ? send_buffer
                     : tree.children.empty() ? recv_buffer
                                             : b.scratch(subtree_bytes(b, tree));
  scatter_down(b, tree, Pieces::sent(b), area);
  if (b.call.in_place == 0)
    b.copy(recv_buffer, area + b.call.bytes * (b.rank - tree.own.first), b.call.bytes);
}

}  // namespace colltool::p2p
