// Double binary tree (Sanders, Speck and Träff 2009): below the root hang two binary trees over all other
// ranks, and each carries half of the vector in segments. The inner ranks of one are leaves of the other, so
// no rank has more than two children, and every link is busy in both directions.
// Preconditions: reductions need a commutative operation.
// Cost: (L + s) (a + n b / s) for bcast, where s counts the segments of one half, and n g / s more in each
// step of a reduce; their sum for allreduce. The window must cover the segments on their way: L, or 2 L for
// allreduce.
#include <array>
#include <bit>

#include "algorithms.hpp"
#include "tree.hpp"

namespace colltool::p2p {
namespace {

// Over the places 0 to `last`. Below place 0, the lowest set bit of a place is its height, so odd ones are
// leaves.
Tree tree_by_lowest_bit(int place, int last) {
  Tree tree;
  if (place == 0) {
    if (last > 0) tree.children.push_back({static_cast<int>(std::bit_floor(static_cast<unsigned>(last)))});
    return tree;
  }
  const int height = place & -place, above = (place - height) | 2 * height;
  tree.parent = above <= last ? above : place - height;
  if (height > 1) tree.children.push_back({place - height / 2});
  int right = height / 2;
  while (place + right > last) right /= 2;
  if (right > 0) tree.children.push_back({place + right});
  return tree;
}

// In the second tree, `turn` is 1 and all but the root move on by one. In both, each leaf is moved on to the
// next. Otherwise ranks would be each other's parent, and since messages between two ranks keep their order,
// one tree's segments could not rise until the other's had come down. From 8 ranks on the trees share no
// edge.
Tree one_of_two_trees(const Builder& b, int turn) {
  const int last = b.ranks - 1, last_leaf = last - 1 + last % 2;
  const auto rank_at = [&](int place) {
    if (place % 2 == 1) place = place == last_leaf ? 1 : place + 2;
    return place == 0 ? 0 : (place - 1 + turn) % last + 1;
  };
  int place = neighbour(b, -b.call.root);
  if (place != 0) place = place - turn == 0 ? last : place - turn;
  if (place % 2 == 1) place = place == 1 ? last_leaf : place - 2;

  Tree tree = tree_by_lowest_bit(place, last);
  if (tree.parent >= 0) tree.parent = rank_at(tree.parent);
  for (Subtree& child : tree.children) child.rank = rank_at(child.rank);
  tree.rotate(b.call.root, b.ranks);
  return tree;
}

struct TreeAndHalf {
  Tree tree;
  colltool_block half;
};

std::array<TreeAndHalf, 2> two_trees(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  const uint64_t second = b.call.bytes / b.call.element_bytes / 2 * b.call.element_bytes;
  const uint64_t first = b.call.bytes - second;
  return {{{one_of_two_trees(b, 0), {0, first}},
           {one_of_two_trees(b, 1), {static_cast<int64_t>(first), second}}}};
}

}  // namespace

void double_tree_bcast(Builder& b) {
  for (const auto& [tree, half] : two_trees(b)) bcast_down(b, tree, half);
}

void double_tree_reduce(Builder& b) {
  for (const auto& [tree, half] : two_trees(b)) reduce_along(b, tree, half);
}

void double_tree_allreduce(Builder& b) {
  const auto trees = two_trees(b);
  for (const auto& [tree, half] : trees) reduce_up_in_recv(b, tree, half);
  for (const auto& [tree, half] : trees) bcast_down(b, tree, half);
}

}  // namespace colltool::p2p
