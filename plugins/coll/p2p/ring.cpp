// Ring: each block travels from neighbour to neighbour, once around. In a reduction it takes up every
// rank's share on the way; allreduce then sends the finished blocks around again.
// Preconditions: reductions need a commutative operation, since each block starts at another rank.
// Cost: (p - 1) a + f n b for allgather, that plus f n g for reduce-scatter, and their sum for allreduce.
#include "algorithms.hpp"

namespace colltool::p2p {
namespace {

// Leaves this rank's piece of the combined vectors in `result`.
void combine_around_ring(Builder& b, const Pieces& pieces, Place result) {
  const int next = neighbour(b, 1), previous = neighbour(b, -1);
  Rotation partials(b, 2, pieces.largest());
  Place outgoing = b.input() + pieces.offset(previous);
  for (int step = 1; step < b.ranks; ++step) {
    const int index = neighbour(b, -step - 1);
    const Place mine = b.input() + pieces.offset(index);
    const bool is_last = index == b.rank;
    const Place arrived = is_last && mine != result ? result : partials.next();
    recv_data(b, previous, arrived, pieces.bytes(index));
    send_data(b, next, outgoing, pieces.bytes(neighbour(b, -step)));
    outgoing = is_last ? result : arrived;
    b.reduce(outgoing, mine, arrived, pieces.bytes(index));
  }
  b.copy(result, outgoing, pieces.bytes(b.rank));
}

}  // namespace

void share_around_ring(Builder& b, const Pieces& pieces, Place area, int complete) {
  const int next = neighbour(b, 1), previous = neighbour(b, -1);
  for (int step = 1; step < b.ranks; ++step) {
    const int in = neighbour(b, -step), out = neighbour(b, 1 - step);
    b.rank == complete ? wait_if_long(b, pieces.bytes(out))
                       : recv_data(b, previous, area + pieces.offset(in), pieces.bytes(in));
    if (next != complete) send_data(b, next, area + pieces.offset(out), pieces.bytes(out));
  }
}

void ring_allgather(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  const Pieces blocks = Pieces::received(b);
  b.copy(recv_buffer + blocks.offset(b.rank), b.input(), blocks.bytes(b.rank));
  share_around_ring(b, blocks, recv_buffer, -1);
}

void ring_reduce_scatter(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  combine_around_ring(b, Pieces::sent(b), recv_buffer);
}

void ring_allreduce(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  const Pieces slices = Pieces::slices(b);
  combine_around_ring(b, slices, recv_buffer + slices.offset(b.rank));
  share_around_ring(b, slices, recv_buffer, -1);
}

}  // namespace colltool::p2p
