// Long bcasts and reductions along a double binary tree of the nodes. Each segment passes through its node
// while the next ones travel. The root stands for its own node, so it need be no leader.
// Preconditions: a reduction needs a commutative operation.
// Cost: the greater of n b on the network and the step within a node, and one segment through log N nodes.
#include <utility>

#include "../two_trees.hpp"
#include "algorithms.hpp"

namespace colltool::hier {
namespace {

class NodeTrees {
 public:
  explicit NodeTrees(Builder& b)
      : b_(b), nodes_(b.nodes()), own_(nodes_.group_of(b.rank)), of_root_(nodes_.group_of(b.call.root)) {
    b.repeat(b.parameter(0), b.parameter(1));
  }

  std::array<two_trees::Branch, 2> branches() const {
    return two_trees::branches_of(nodes_.groups(), own_, of_root_, b_.call);
  }
  int head_of(int node) const { return node == of_root_ ? b_.call.root : nodes_.member(node, 0); }
  bool heads() const { return b_.rank == head_of(own_); }
  bool is_alone() const { return nodes_.group_size(own_) == 1; }

  // Rooted at the node's head.
  void within_node(colltool_call call, Place send, Place recv) const {
    const Group node = own_node(b_);
    call.root = node.members.index_of(head_of(own_));
    Steps{b_, true}.run(node, call, send, recv);
  }

 private:
  Builder& b_;
  Grouping nodes_;
  int own_, of_root_;
};

}  // namespace

void double_tree_bcast(Builder& b) {
  const NodeTrees trees(b);
  for (const auto& [parent, children, half] : trees.branches()) {
    if (half.bytes == 0) continue;
    const Place place = recv_buffer + half.offset;
    if (trees.heads()) {
      if (parent >= 0) b.recv(trees.head_of(parent), place, half.bytes);
      for (const int child : children) b.send(trees.head_of(child), place, half.bytes);
    }
    if (!trees.is_alone())
      trees.within_node({.collective = COLLTOOL_BCAST, .bytes = half.bytes}, place, place);
  }
}

void double_tree_reduce(Builder& b) {
  const NodeTrees trees(b);
  for (const auto& [parent, children, half] : trees.branches()) {
    if (half.bytes == 0) continue;
    const bool is_root = b.rank == b.call.root;
    const Place sum = is_root ? recv_buffer + half.offset : b.scratch(trees.heads() ? half.bytes : 0);
    Place held = b.input() + half.offset;
    if (!trees.is_alone()) {
      trees.within_node(
          {.collective = COLLTOOL_REDUCE, .in_place = is_root && held == sum, .bytes = half.bytes}, held,
          sum);
      held = sum;
    }
    if (!trees.heads()) continue;
    for (const int child : children) {
      const Place arrived = b.scratch(half.bytes);
      b.recv(trees.head_of(child), arrived, half.bytes);
      b.reduce(sum, std::exchange(held, sum), arrived, half.bytes);
    }
    is_root ? b.copy(sum, held, half.bytes) : b.send(trees.head_of(parent), held, half.bytes);
  }
}

}  // namespace colltool::hier
