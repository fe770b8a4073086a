// Bine trees (De Sensi et al. 2025): a binomial tree on Swing's partners, the farthest first, so that
// subtrees lie on both sides of their roots and edges are shorter. Off powers of two some ranks would be
// reached twice, and keep the first edge. With an odd number of ranks, the root also serves the rank before
// it, last.
// Preconditions: reduce needs a commutative operation.
// Cost: L (a + n b) for bcast and L (a + n b + n g) for reduce; at most one more round if p is odd.
#include <bit>

#include "algorithms.hpp"
#include "rounds.hpp"
#include "swing_peers.hpp"
#include "tree.hpp"

namespace colltool::p2p {
namespace {

// The step in which the data of rank 0 first comes to `rank`. Steps count down, and rank 0 gets `steps`.
int arrival_step(int rank, int ranks, int steps) {
  // On the unrolled ring the tree covers the numbers that have `steps` digits to the base -2.
  const int64_t places = int64_t{1} << steps, lowest = -((places - 1) & 0xaaaaaaaa);
  int step = 0;
  for (int64_t place = lowest + (rank - lowest) % ranks; place < lowest + places; place += ranks)
    step = std::max(step, std::countr_zero(swing_label(place)));
  return std::min(step, steps);
}

Tree bine_of(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  const int rank = neighbour(b, -b.call.root), even = b.ranks - b.ranks % 2;
  if (rank == even) return {rank == 0 ? -1 : b.call.root};
  const int steps = rounds_for(even, 2), arrival = arrival_step(rank, even, steps);
  Tree tree{rank == 0 ? -1 : swing_peer(rank, arrival, even)};
  if (rank == 0 && even < b.ranks) tree.children.push_back({.rank = even, .round = -1});
  for (int step = 0; step < arrival; ++step) {
    const int peer = swing_peer(rank, step, even);
    if (arrival_step(peer, even, steps) == step) tree.children.push_back({.rank = peer, .round = step});
  }
  tree.rotate(b.call.root, b.ranks);
  return tree;
}

}  // namespace

void bine_bcast(Builder& b) { bcast_down(b, bine_of(b), b.parameter(0)); }
void bine_reduce(Builder& b) { reduce_along(b, bine_of(b)); }

}  // namespace colltool::p2p
