// Swing (De Sensi, Bonato, Saam and Hoefler 2024): recursive halving and doubling whose partners lie to the
// left and right in turn, about two thirds as far away. Bcast and reduce are the long forms that go with Bine
// trees. Slices are numbered so that every message is one run of bytes. Where each rank has a block, one more
// message therefore takes the block to its place, which is cheaper than permuting the vector. For p = 2^j m
// with m odd, j steps of Swing carry the longest messages, and circulant rounds among the m ranks that then
// share a part do the rest. Swing's own scheme for such p would have to pack every message.
// Preconditions: reductions need a commutative operation, and the short allreduce an exact one.
// Cost, for any p: 2 L a + 2 f n b for bcast, and f n g more for reduce and allreduce; (L + 1) a + n b for
// allgather, and f n g more for reduce-scatter; L (a + n b + n g) for the short allreduce.
#include <bit>

#include "algorithms.hpp"
#include "circle.hpp"
#include "halves.hpp"
#include "swing_peers.hpp"

namespace colltool::p2p {
namespace {

// The steps of Swing among all ranks, and the piece that they lead each rank to.
class Swing {
 public:
  explicit Swing(const Builder& b)
      : steps(std::countr_zero(static_cast<unsigned>(b.ranks))), ranks_(b.ranks), rank_(b.rank) {}

  const int steps;

  int piece_of(int rank) const {
    int piece = rank >> steps;
    for (int step = 0; step < steps; ++step) piece += half_of(rank, step) * (ranks_ >> (step + 1));
    return piece;
  }

  int owner_of(int piece) const {
    if (steps == 0) return piece;
    constexpr unsigned a_third = 0xaaaaaaab;  // modulo any power of two
    const int odd_factor = ranks_ >> steps, halves = piece / odd_factor, parity = halves & 1;
    unsigned label = 0;
    for (int step = 0; step + 1 < steps; ++step) label |= (halves >> (steps - 1 - step) & 1) << step;
    const unsigned residue = (2 * (label - parity) * a_third + parity) % (1U << steps);
    return (piece % odd_factor << steps) + static_cast<int>(residue);
  }

  Halvings halvings(const Pieces& pieces) const {
    Halvings rounds;
    for (int step = 0, first = 0; step < steps; ++step) {
      const int count = ranks_ >> (step + 1), half = half_of(rank_, step);
      const int kept = first + half * count, given = first + (1 - half) * count;
      rounds.push_back({swing_peer(rank_, step, ranks_),
                        {pieces.offset(kept), pieces.bytes(kept, kept + count)},
                        {pieces.offset(given), pieces.bytes(given, given + count)}});
      first = kept;
    }
    return rounds;
  }

  // The ranks that keep the same halves as this one.
  Circle circle(Builder& b, const Pieces& pieces) const {
    return {b, pieces, 1 << steps, piece_of(rank_) - (rank_ >> steps)};
  }

  // The halves of this rank's circle pass between the root and `member`, whose own step towards the root is
  // `last_step`, or -1 if it is the root.
  struct Path {
    int member, last_step;
  };

  Path path_from(int root) const {
    Path path{root, -1};
    for (int step = 0; step < steps; ++step) {
      if (half_of(path.member, step) != half_of(rank_, step))
        path = {swing_peer(path.member, step, ranks_), step};
    }
    return path;
  }

 private:
  // 1 for the upper half. The label's last bit does not survive the wrap around the ring, but any two
  // partners differ in parity.
  int half_of(int rank, int step) const {
    return step + 1 == steps ? rank & 1 : static_cast<int>(swing_label(rank) >> step & 1);
  }

  int ranks_;
  int rank_;
};

struct Division {
  Swing swing;
  Halvings rounds;
  Circle circle;
};

Division divide_by_swing(Builder& b, const Pieces& pieces) {
  const Swing swing(b);
  return {swing, swing.halvings(pieces), swing.circle(b, pieces)};
}

// Scratch for no more than the half that the first round keeps.
Place room_for_halves(Builder& b, const Halvings& rounds, uint64_t bytes_without_rounds) {
  if (rounds.empty()) return b.scratch(bytes_without_rounds);
  return b.scratch(rounds[0].kept.bytes) + -rounds[0].kept.offset;
}

// Combines whole vectors around a circle in ceil(log2 size) rounds. `others` covers the ranks after this one,
// and a round that must not double the reach leaves out the sender's own vector.
void combine_whole_vectors(Builder& b, const Circle& circle, Place own, Rotation& arrivals) {
  const uint64_t bytes = b.call.bytes;
  if (circle.size == 1) return b.copy(recv_buffer, own, bytes);
  const Reaches reaches = circulant_reaches(circle.size, 2);
  const Place others = b.scratch(bytes), with_own = b.scratch(bytes);
  b.recv(circle.peer(1), others, bytes);
  b.send(circle.peer(-1), own, bytes);
  for (size_t round = 2; round < reaches.size(); ++round) {
    const int distance = reaches[round] - reaches[round - 1];
    const bool doubles = distance == reaches[round - 1];
    const Place arrived = arrivals.next();
    if (doubles) b.reduce(with_own, own, others, bytes);
    b.recv(circle.peer(distance), arrived, bytes);
    b.send(circle.peer(-distance), doubles ? with_own : others, bytes);
    b.reduce(others, others, arrived, bytes);
  }
  b.reduce(recv_buffer, own, others, bytes);
}

}  // namespace

void swing_allreduce(Builder& b) {
  const Pieces slices = Pieces::slices(b);
  const auto [swing, rounds, circle] = divide_by_swing(b, slices);
  const Place held = combine_halves(b, rounds, b.input(), recv_buffer);
  circle.combine(2, held, recv_buffer + slices.offset(circle.own_piece()));
  circle.share(circulant_reaches(circle.size, 2), recv_buffer);
  exchange_halves(b, rounds, recv_buffer);
}

void swing_reduce_scatter(Builder& b) {
  const Pieces blocks = Pieces::sent(b);
  const auto [swing, rounds, circle] = divide_by_swing(b, blocks);
  const int piece = circle.own_piece();
  const Place held = combine_halves(b, rounds, send_buffer, room_for_halves(b, rounds, 0));
  if (piece == b.rank) return circle.combine(2, held, recv_buffer);
  circle.combine(2, held, held + blocks.offset(piece));
  recv_data(b, swing.owner_of(b.rank), recv_buffer, blocks.bytes(b.rank));
  send_data(b, piece, held + blocks.offset(piece), blocks.bytes(piece));
}

void swing_allgather(Builder& b) {
  const Pieces blocks = Pieces::received(b);
  const auto [swing, rounds, circle] = divide_by_swing(b, blocks);
  const int piece = circle.own_piece();
  if (piece == b.rank) {
    b.copy(recv_buffer + blocks.offset(piece), b.input(), b.call.bytes);
  } else {
    b.recv(piece, recv_buffer + blocks.offset(piece), b.call.bytes);
    b.send(swing.owner_of(b.rank), b.input(), b.call.bytes);
  }
  circle.share(circulant_reaches(circle.size, 2), recv_buffer);
  exchange_halves(b, rounds, recv_buffer);
}

void swing_bcast(Builder& b) {
  const Pieces slices = Pieces::slices(b);
  const auto [swing, rounds, circle] = divide_by_swing(b, slices);
  const auto [member, last_step] = swing.path_from(b.call.root);
  const Tree tree = circle.tree(member, 2);
  if (member == b.rank) {
    scatter_halves(b, rounds, last_step, recv_buffer);
    if (!tree.children.empty()) wait_if_long(b, slices.bytes(tree.own.first, tree.own.end) / 2);
  }
  scatter_down(b, tree, slices, recv_buffer + slices.offset(tree.own.first));
  circle.share(circulant_reaches(circle.size, 2), recv_buffer, member);
  member == b.rank ? complete_halves(b, rounds, last_step, recv_buffer)
                   : exchange_halves(b, rounds, recv_buffer);
}

void swing_reduce(Builder& b) {
  const Pieces slices = Pieces::slices(b);
  const auto [swing, rounds, circle] = divide_by_swing(b, slices);
  const auto [member, last_step] = swing.path_from(b.call.root);
  const Tree tree = circle.tree(member, 2);
  const Place work = b.rank == b.call.root ? recv_buffer : room_for_halves(b, rounds, b.call.bytes);
  circle.combine(2, combine_halves(b, rounds, b.input(), work), work + slices.offset(circle.own_piece()));
  gather_up(b, tree, slices, work + slices.offset(tree.own.first));
  if (member == b.rank) gather_halves(b, rounds, last_step, work);
}

void swing_short_allreduce(Builder& b) {
  const Swing swing(b);
  Rotation arrivals(b, 2, b.call.bytes);
  Place held = b.input();
  for (int step = 0; step < swing.steps; ++step) {
    const int peer = swing_peer(b.rank, step, b.ranks);
    const Place arrived = held == recv_buffer ? arrivals.next() : recv_buffer;
    b.recv(peer, arrived, b.call.bytes);
    b.send(peer, held, b.call.bytes);
    b.reduce(recv_buffer, held, arrived, b.call.bytes);
    held = recv_buffer;
  }
  combine_whole_vectors(b, swing.circle(b, Pieces::slices(b)), held, arrivals);
}

}  // namespace colltool::p2p
