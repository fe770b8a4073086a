#include "circle.hpp"

#include <optional>

#include "rounds.hpp"

namespace colltool::p2p {

// Pieces that follow one another around the circle: `tail` is what lies beyond the wrap, at the start.
struct Circle::Bundle {
  colltool_block head, tail;

  uint64_t bytes() const { return head.bytes + tail.bytes; }

  // Whether copying the two parts together, once for so many messages, is cheaper than sending them apart.
  bool is_packed(int messages) const {
    return head.bytes != 0 && tail.bytes != 0 && bytes() <= uint64_t{1024} * (messages + 1);
  }

  Place pack(Builder& b, Place to, Place area) const {
    b.copy(to, area + head.offset, head.bytes);
    b.copy(to + head.bytes, area + tail.offset, tail.bytes);
    return to;
  }

  void recv_and_unpack(Builder& b, int peer, Place area) const {
    const Place packed = b.scratch(bytes());
    b.recv(peer, packed, bytes());
    b.copy(area + head.offset, packed, head.bytes);
    b.copy(area + tail.offset, packed + head.bytes, tail.bytes);
  }

  void send_parts(Builder& b, int peer, Place area) const {
    send_data(b, peer, area + head.offset, head.bytes);
    send_data(b, peer, area + tail.offset, tail.bytes);
  }

  void recv_parts(Builder& b, int peer, Place for_head, Place for_tail) const {
    recv_data(b, peer, for_head, head.bytes);
    recv_data(b, peer, for_tail, tail.bytes);
  }
};

Reaches bruck_reaches(int ranks, int64_t radix) {
  Reaches reaches = {1};
  while (reaches.back() < ranks)
    reaches.push_back(static_cast<int>(std::min<int64_t>(reaches.back() * radix, ranks)));
  return reaches;
}

Reaches circulant_reaches(int ranks, int64_t radix) {
  Reaches reaches = {ranks};
  for (int reach = ranks; reach > 1; reaches.push_back(reach))
    reach = (reach - 1) / least_radix(reach, rounds_for(reach, radix)) + 1;
  std::reverse(reaches.begin(), reaches.end());
  return reaches;
}

// `count` pieces, at least one, from that of the rank `distance` places on.
Circle::Bundle Circle::bundle(int64_t distance, int64_t count) const {
  const auto run = [&](int64_t from, int64_t length) {
    const auto first = static_cast<int>(first_piece_ + from), end = static_cast<int>(first + length);
    return colltool_block{pieces_.offset(first), length == 0 ? 0 : pieces_.bytes(first, end)};
  };
  const int64_t first = (b_.rank / stride_ + distance) % size, before_wrap = std::min(count, size - first);
  return {run(first, before_wrap), run(0, count - before_wrap)};
}

void Circle::share(const Reaches& reaches, Place area, int complete) const {
  for (size_t round = 1; round < reaches.size(); ++round) {
    const int64_t held = reaches[round - 1], next = reaches[round];
    const auto messages = static_cast<int>((next - 1) / held);
    // Otherwise a rank that is ahead would have several rounds share its link, and delay the earliest.
    wait_if_long(b_, bundle(0, std::min(held, next - held)).bytes());
    std::optional<Place> packed;  // Later bundles of the round are this one, or its start.
    for (int64_t distance = held; distance < next; distance += held) {
      const int64_t count = std::min(held, next - distance);
      const Bundle in = bundle(distance, count), out = bundle(0, count);
      const int source = peer(distance), target = peer(-distance);
      if (b_.rank != complete) {
        in.is_packed(messages) ? in.recv_and_unpack(b_, source, area)
                               : in.recv_parts(b_, source, area + in.head.offset, area + in.tail.offset);
      }
      if (target == complete) continue;
      if (out.is_packed(messages)) {
        if (!packed) packed = out.pack(b_, b_.scratch(out.bytes()), area);
        b_.send(target, *packed, out.bytes());
      } else {
        out.send_parts(b_, target, area);
      }
    }
  }
}

// The first round. It leaves `kept` pieces in `sum`, this rank's own first, so that nothing wraps later.
void Circle::combine_inputs(int kept, Place area, Place sum) const {
  for (int64_t distance = kept; distance < size; distance += kept) {
    const int64_t count = std::min<int64_t>(kept, size - distance);
    const Bundle in = bundle(0, count), out = bundle(distance, count);
    const bool is_first = distance == kept;
    const Place mine = area + in.head.offset;
    const Place arrived = is_first && sum != mine ? sum : b_.scratch(in.bytes());
    in.is_packed(1) ? b_.recv(peer(-distance), arrived, in.bytes())
                    : in.recv_parts(b_, peer(-distance), arrived, arrived + in.head.bytes);
    out.is_packed(1) ? b_.send(peer(distance), out.pack(b_, b_.scratch(out.bytes()), area), out.bytes())
                     : out.send_parts(b_, peer(distance), area);
    if (is_first) {
      b_.reduce(sum, mine, arrived, in.head.bytes);
      b_.reduce(sum + in.head.bytes, area + in.tail.offset, arrived + in.head.bytes, in.tail.bytes);
      if (count < kept) bundle(count, kept - count).pack(b_, sum + in.bytes(), area);
    } else {
      b_.reduce(sum, sum, arrived, in.bytes());
    }
  }
}

// A later round, after which `kept` of the `held` pieces in `sums` are left, in `sum`.
void Circle::combine_sums(int kept, int held, Place sums, Place sum) const {
  wait_if_long(b_, bundle(0, held - kept).bytes());
  for (int64_t distance = kept; distance < held; distance += kept) {
    const int64_t count = std::min<int64_t>(kept, held - distance);
    const uint64_t bytes = bundle(0, count).bytes();
    const Place mine = distance == kept ? sums : sum, arrived = mine != sum ? sum : b_.scratch(bytes);
    recv_data(b_, peer(-distance), arrived, bytes);
    send_data(b_, peer(distance), sums + bundle(0, distance).bytes(), bundle(distance, count).bytes());
    b_.reduce(sum, mine, arrived, bytes);
  }
}

void Circle::combine(int64_t radix, Place area, Place result) const {
  if (size == 1) return b_.copy(result, area + pieces_.offset(own_piece()), pieces_.bytes(own_piece()));
  const Reaches reaches = circulant_reaches(size, radix);
  size_t round = reaches.size() - 2;
  const Place sums = round == 0 ? result : b_.scratch(bundle(0, reaches[round]).bytes());
  combine_inputs(reaches[round], area, sums);
  for (; round > 0; --round)
    combine_sums(reaches[round - 1], reaches[round], sums, round == 1 ? result : sums);
}

Tree Circle::tree(int root, int64_t radix) const {
  Tree tree = even_tree(size, b_.rank / stride_, root / stride_, radix);
  const auto rank_of = [&](int index) { return index * stride_ + b_.rank % stride_; };
  const auto rename = [&](Subtree& part) {
    part = {rank_of(part.rank), first_piece_ + part.first, first_piece_ + part.end, part.round};
  };
  if (tree.parent >= 0) tree.parent = rank_of(tree.parent);
  rename(tree.own);
  std::for_each(tree.children.begin(), tree.children.end(), rename);
  return tree;
}

void allgather_around_circle(Builder& b, const Reaches& reaches) {
  if (b.call.collective == COLLTOOL_ALLGATHER) {
    b.copy(recv_buffer + b.call.bytes * b.rank, b.input(), b.call.bytes);
    return Circle(b, Pieces::received(b)).share(reaches, recv_buffer);
  }
  // Ranks may lay their blocks out differently, so messages use a packed layout that all share.
  const colltool_block* blocks = b.call.recv_blocks;
  std::vector<colltool_block> packed(b.ranks);
  uint64_t total = 0;
  bool is_packed = true;
  for (int rank = 0; rank < b.ranks; total += blocks[rank++].bytes) {
    packed[rank] = {static_cast<int64_t>(total), blocks[rank].bytes};
    is_packed &= blocks[rank].bytes == 0 || blocks[rank].offset == packed[rank].offset;
  }
  const Place area = is_packed ? recv_buffer : b.scratch(total);
  b.copy(area + packed[b.rank].offset, b.input(), blocks[b.rank].bytes);
  Circle(b, Pieces::of(packed)).share(reaches, area);
  for (int rank = 0; rank < b.ranks && !is_packed; ++rank) {
    b.copy(recv_buffer + blocks[rank].offset, area + packed[rank].offset, blocks[rank].bytes);
  }
}

}  // namespace colltool::p2p
