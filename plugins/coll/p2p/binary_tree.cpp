// Pipelined binary tree: a rank's children are the middle ranks of those before and after it, so that a
// reduction keeps rank order. Where order is free, ranks are rotated to put the root in the middle.
// Preconditions: none.
// Cost: 2 (L - 1 + s) (a + n b / s), plus n g / s for each message of a reduction.
#include "algorithms.hpp"
#include "tree.hpp"

namespace colltool::p2p {
namespace {

Subtree led_from_middle(int first, int end) { return {first + (end - first) / 2, first, end}; }

Tree binary_tree_of(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  const int shift = b.call.commutative != 0 ? b.call.root - b.ranks / 2 : 0;
  const int rank = neighbour(b, -shift);
  Tree tree{-1, {b.call.root - shift, 0, b.ranks}};
  Subtree& own = tree.own;
  while (own.rank != rank) {
    tree.parent = own.rank;
    own = rank < own.rank ? led_from_middle(own.first, own.rank) : led_from_middle(own.rank + 1, own.end);
  }
  if (own.first < rank) tree.children.push_back(led_from_middle(own.first, rank));
  if (own.end > rank + 1) tree.children.push_back(led_from_middle(rank + 1, own.end));
  tree.rotate(shift, b.ranks);
  return tree;
}

}  // namespace

void binary_tree_bcast(Builder& b) { bcast_down(b, binary_tree_of(b)); }
void binary_tree_reduce(Builder& b) { reduce_along(b, binary_tree_of(b)); }

}  // namespace colltool::p2p
