// Scatter, then allgather (Barnett et al. 1994): a tree deals out one slice of the message to each rank, and
// the ranks then share their slices, in Bruck's rounds or around a ring.
// Preconditions: none.
// Cost, for any p and root: 2 L a + 2 f n b in rounds, and (L + p - 1) a + 2 f n b around the ring.
#include "algorithms.hpp"
#include "circle.hpp"

namespace colltool::p2p {
namespace {

Pieces deal_slices(Builder& b, int64_t radix) {
  const Pieces slices = Pieces::slices(b);
  const Tree tree = even_tree(b.ranks, b.rank, b.call.root, radix);
  scatter_down(b, tree, slices, recv_buffer + slices.offset(tree.own.first));
  return slices;
}

}  // namespace

void scatter_allgather_bcast(Builder& b) {
  const int64_t radix = b.parameter(0);
  Circle(b, deal_slices(b, radix)).share(bruck_reaches(b.ranks, radix), recv_buffer, b.call.root);
}

void scatter_ring_bcast(Builder& b) { share_around_ring(b, deal_slices(b, 2), recv_buffer, b.call.root); }

}  // namespace colltool::p2p
