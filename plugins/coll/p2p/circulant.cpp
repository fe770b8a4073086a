// Circulant algorithms (Träff 2024). In each round of the reduce-scatter a rank keeps the nearer half of its
// blocks, rounded up, and sends the rest to the first rank that they are for; with radix k it keeps a k-th.
// The allgather is the reverse, which is Bruck's with other distances unless p is a power of the radix.
// Allreduce is one after the other, and reduce collects the slices along a tree.
// Preconditions: reductions need a commutative operation.
// Cost, for any p: L a + f n b for allgather, that plus f n g for reduce-scatter, and their sum for reduce
// and allreduce. A long bundle that wraps around the buffer's end takes a second message.
#include "algorithms.hpp"
#include "circle.hpp"

namespace colltool::p2p {

void circulant_allgather(Builder& b) {
  allgather_around_circle(b, circulant_reaches(b.ranks, b.parameter(0)));
}

void circulant_reduce_scatter(Builder& b) {
  Circle(b, Pieces::sent(b)).combine(b.parameter(0), send_buffer, recv_buffer);
}

void circulant_allreduce(Builder& b) {
  const Pieces slices = Pieces::slices(b);
  const Circle circle(b, slices);
  circle.combine(b.parameter(0), b.input(), recv_buffer + slices.offset(b.rank));
  circle.share(circulant_reaches(b.ranks, b.parameter(0)), recv_buffer);
}

void circulant_reduce(Builder& b) {
  const Pieces slices = Pieces::slices(b);
  const Circle circle(b, slices);
  const Tree tree = circle.tree(b.call.root, b.parameter(0));
  const Place area = tree.parent < 0 ? recv_buffer : b.scratch(slices.bytes(tree.own.first, tree.own.end));
  circle.combine(b.parameter(0), b.input(), area + (slices.offset(b.rank) - slices.offset(tree.own.first)));
  gather_up(b, tree, slices, area);
}

}  // namespace colltool::p2p
