#include "tree.hpp"

namespace colltool::p2p {
namespace {

// One child's vector can arrive while another's is being combined.
constexpr size_t arrivals_at_once = 2;

// Short vectors cost so little scratch that more of them may be awaited together.
size_t arrival_count(uint64_t bytes) {
  return std::clamp<size_t>((64 << 10) / (bytes + 64), arrivals_at_once, 32);
}

}  // namespace

void Tree::rotate(int64_t distance, int ranks) {
  const auto move = [&](int& rank) { rank = static_cast<int>((rank + distance + ranks) % ranks); };
  if (parent >= 0) move(parent);
  for (Subtree& child : children) move(child.rank);
}

Tree star_tree(int rank, Subtree all) {
  if (rank != all.rank) return {all.rank, {rank, rank, rank + 1}};
  Tree tree{-1, all};
  for (int child = rank - 1; child >= all.first; --child) tree.children.push_back({child, child, child + 1});
  for (int child = rank + 1; child < all.end; ++child) tree.children.push_back({child, child, child + 1});
  return tree;
}

void barrier_along(Builder& b, const Tree& tree) {
  for (const Subtree& child : tree.children) b.recv(child.rank, {}, 0);
  b.fence();
  if (tree.parent >= 0) {
    b.send(tree.parent, {}, 0);
    b.recv(tree.parent, {}, 0);
    b.fence();
  }
  for (size_t i = tree.children.size(); i-- > 0;) b.send(tree.children[i].rank, {}, 0);
}

// The last children have the largest subtrees, so they are served first.
void bcast_down(Builder& b, const Tree& tree) {
  if (tree.parent >= 0) b.recv(tree.parent, recv_buffer, b.call.bytes);
  for (size_t i = tree.children.size(); i-- > 0;) b.send(tree.children[i].rank, recv_buffer, b.call.bytes);
}

Place reduce_up(Builder& b, const Tree& tree, Place sum) {
  const uint64_t bytes =
      b.call.collective == COLLTOOL_REDUCE_SCATTER || b.call.collective == COLLTOOL_REDUCE_SCATTER_BLOCK
          ? Pieces::sent(b).bytes(0, b.ranks)
          : b.call.bytes;
  Rotation arrivals(b, arrival_count(bytes), bytes);
  Place held = b.input();
  for (const Subtree& child : tree.children) {
    const Place arrived = held == sum ? arrivals.next() : sum;
    const bool is_before = child.first < tree.own.rank;
    recv_data(b, child.rank, arrived, bytes);
    b.reduce(sum, is_before ? arrived : held, is_before ? held : arrived, bytes);
    held = sum;
  }
  if (tree.parent >= 0) send_data(b, tree.parent, held, bytes);
  return held;
}

void reduce_along(Builder& b, const Tree& tree) {
  if (tree.parent < 0) {
    b.copy(recv_buffer, reduce_up(b, tree, recv_buffer), b.call.bytes);
  } else {
    reduce_up(b, tree, b.scratch(tree.children.empty() ? 0 : b.call.bytes));
  }
}

void allreduce_along(Builder& b, const Tree& tree) {
  const Place sum = reduce_up(b, tree, recv_buffer);
  if (tree.parent < 0) b.copy(recv_buffer, sum, b.call.bytes);
  bcast_down(b, tree);
}

void gather_up(Builder& b, const Tree& tree, const Pieces& pieces, Place area) {
  const Place origin = area + -pieces.offset(tree.own.first);
  for (const Subtree& child : tree.children) {
    recv_data(b, child.rank, origin + pieces.offset(child.first), pieces.bytes(child.first, child.end));
  }
  if (tree.parent >= 0) send_data(b, tree.parent, area, pieces.bytes(tree.own.first, tree.own.end));
}

void scatter_down(Builder& b, const Tree& tree, const Pieces& pieces, Place area) {
  const Place origin = area + -pieces.offset(tree.own.first);
  if (tree.parent >= 0) recv_data(b, tree.parent, area, pieces.bytes(tree.own.first, tree.own.end));
  for (size_t i = tree.children.size(); i-- > 0;) {
    const Subtree& child = tree.children[i];
    send_data(b, child.rank, origin + pieces.offset(child.first), pieces.bytes(child.first, child.end));
  }
}

}  // namespace colltool::p2p
