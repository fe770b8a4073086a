#include "tree.hpp"

#include "rounds.hpp"

namespace colltool::p2p {
namespace {

// One child's vector can arrive while another's is being combined.
constexpr size_t arrivals_at_once = 2;

// Short vectors cost so little scratch that more of them may be awaited together.
size_t arrival_count(uint64_t bytes) {
  return std::clamp<size_t>((64 << 10) / (bytes + 64), arrivals_at_once, 32);
}

// The children of the last round have the tallest subtrees, so they are served first.
template <typename BytesOf, typename Send>
void serve_children(Builder& b, const Tree& tree, BytesOf bytes_of, Send send) {
  for (auto child = tree.children.rbegin(); child != tree.children.rend(); ++child) {
    if (child != tree.children.rbegin() && child->round != child[-1].round) wait_if_long(b, bytes_of(*child));
    send(*child);
  }
}

Place reduce_part_up(Builder& b, const Tree& tree, colltool_block part, Place sum) {
  const uint64_t bytes = part.bytes;
  Rotation arrivals(b, arrival_count(bytes), bytes);
  Place held = b.input() + part.offset;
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

Tree even_tree(int ranks, int rank, int root, int64_t radix) {
  Tree tree{-1, {root, 0, ranks}};
  for (Subtree whole = tree.own; whole.end - whole.first > 1;) {
    const int64_t size = whole.end - whole.first;
    const int round = rounds_for(size, radix), count = least_radix(size, round);
    std::vector<Subtree> parts;
    for (int64_t index = 0; index < count; ++index) {
      const auto first = static_cast<int>(whole.first + size * index / count),
                 end = static_cast<int>(whole.first + size * (index + 1) / count);
      parts.push_back({whole.rank >= first && whole.rank < end ? whole.rank : first, first, end, round});
    }
    const auto own =
        std::find_if(parts.begin(), parts.end(), [&](const Subtree& part) { return rank < part.end; });
    if (whole.rank == rank) {
      tree.children.insert(tree.children.end(), parts.rbegin(), std::make_reverse_iterator(own + 1));
      tree.children.insert(tree.children.end(), parts.begin(), own);
    } else if (own->rank == rank) {
      tree = {whole.rank, *own};
    }
    whole = *own;
  }
  std::reverse(tree.children.begin(), tree.children.end());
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

void bcast_down(Builder& b, const Tree& tree, uint64_t segment) {
  bcast_down(b, tree, {0, b.call.bytes}, segment);
}

void bcast_down(Builder& b, const Tree& tree, colltool_block part, uint64_t segment) {
  const Place data = recv_buffer + part.offset;
  if (tree.parent >= 0) recv_data(b, tree.parent, data, part.bytes);
  serve_children(
      b, tree, [&](const Subtree&) { return segment == 0 ? part.bytes : std::min(segment, part.bytes); },
      [&](const Subtree& child) { send_data(b, child.rank, data, part.bytes); });
}

Place reduce_up(Builder& b, const Tree& tree, Place sum) {
  const uint64_t bytes =
      b.call.collective == COLLTOOL_REDUCE_SCATTER || b.call.collective == COLLTOOL_REDUCE_SCATTER_BLOCK
          ? Pieces::sent(b).bytes(0, b.ranks)
          : b.call.bytes;
  return reduce_part_up(b, tree, {0, bytes}, sum);
}

void reduce_up_in_recv(Builder& b, const Tree& tree, colltool_block part) {
  const Place result = recv_buffer + part.offset, sum = reduce_part_up(b, tree, part, result);
  if (tree.parent < 0) b.copy(result, sum, part.bytes);
}

void reduce_along(Builder& b, const Tree& tree) { reduce_along(b, tree, {0, b.call.bytes}); }

void reduce_along(Builder& b, const Tree& tree, colltool_block part) {
  if (tree.parent < 0) return reduce_up_in_recv(b, tree, part);
  reduce_part_up(b, tree, part, b.scratch(tree.children.empty() ? 0 : part.bytes));
}

void allreduce_along(Builder& b, const Tree& tree, uint64_t segment) {
  reduce_up_in_recv(b, tree, {0, b.call.bytes});
  bcast_down(b, tree, segment);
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
  const auto bytes_of = [&](const Subtree& child) { return pieces.bytes(child.first, child.end); };
  serve_children(b, tree, bytes_of, [&](const Subtree& child) {
    send_data(b, child.rank, origin + pieces.offset(child.first), bytes_of(child));
  });
}

}  // namespace colltool::p2p
