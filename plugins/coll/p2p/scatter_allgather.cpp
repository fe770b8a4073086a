// Scatter, then allgather (Barnett et al. 1994): a binomial tree deals out one slice of the message to each
// rank, and the ranks then share their slices, by doubling or around a ring.
// Preconditions: none.
// Cost: 2 L a + 2 f n b by doubling, and (L + p - 1) a + 2 f n b around the ring.
#include "algorithms.hpp"
#include "tree.hpp"

namespace colltool::p2p {
namespace {

Pieces deal_slices(Builder& b) {
  const Pieces slices = Pieces::slices(b);
  const Tree tree = knomial_tree(b.ranks, b.rank, b.call.root, 2);
  scatter_down(b, tree, slices, recv_buffer + slices.offset(tree.own.first));
  return slices;
}

}  // namespace

void scatter_allgather_bcast(Builder& b) { share_by_bruck(b, deal_slices(b), recv_buffer, b.call.root); }
void scatter_ring_bcast(Builder& b) { share_around_ring(b, deal_slices(b), recv_buffer, b.call.root); }

}  // namespace colltool::p2p
