// Double binary tree: each of two trees carries half of the vector in segments.
// Preconditions: reductions need a commutative operation.
// Cost: (L + s) (a + n b / s) for bcast, where s counts the segments of one half, and n g / s more in each
// step of a reduce; their sum for allreduce. The window must cover the segments on their way: L, or 2 L for
// allreduce.
#include "../two_trees.hpp"
#include "algorithms.hpp"
#include "tree.hpp"

namespace colltool::p2p {
namespace {

struct TreeAndHalf {
  Tree tree;
  colltool_block half;
};

std::vector<TreeAndHalf> both_trees(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  std::vector<TreeAndHalf> trees;
  for (const two_trees::Branch& branch : two_trees::branches_of(b.ranks, b.rank, b.call.root, b.call)) {
    trees.push_back({{branch.parent}, branch.half});
    for (const int child : branch.children) trees.back().tree.children.push_back({child});
  }
  return trees;
}

}  // namespace

void double_tree_bcast(Builder& b) {
  for (const auto& [tree, half] : both_trees(b)) bcast_down(b, tree, half);
}

void double_tree_reduce(Builder& b) {
  for (const auto& [tree, half] : both_trees(b)) reduce_along(b, tree, half);
}

void double_tree_allreduce(Builder& b) {
  const auto trees = both_trees(b);
  for (const auto& [tree, half] : trees) reduce_up_in_recv(b, tree, half);
  for (const auto& [tree, half] : trees) bcast_down(b, tree, half);
}

}  // namespace colltool::p2p
