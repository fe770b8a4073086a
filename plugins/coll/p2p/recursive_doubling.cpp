// Recursive doubling: in each round a rank trades all that it has with a partner twice as far away. With
// radix k, allreduce trades within groups of k, all of whom combine the k vectors in rank order and so get
// the same bits. The scans pass their partial results upward only.
// Preconditions: none. Ranks beyond a power of the radix hand their data to a neighbour.
// Cost: L (a + n b + n g) for the reductions and L a + f n b for allgather; two more steps for allreduce and
// allgather if p is no power of the radix, and one more for exscan.
#include "algorithms.hpp"
#include "fold.hpp"

namespace colltool::p2p {
namespace {

// One round among the runs that differ from this one only in the digit of `stride`.
void combine_digit(Builder& b, const Fold& fold, int radix, int stride, Place held, Rotation& arrivals) {
  const uint64_t bytes = b.call.bytes;
  const int own = fold.own / stride % radix;
  const auto peer = [&](int digit) { return fold.leader(fold.own + (digit - own) * stride); };
  std::vector<Place> operands(radix, held);
  for (int turn = 1; turn < radix; ++turn) {
    const int source = (own + radix - turn) % radix;
    operands[source] = turn == 1 && held != recv_buffer ? recv_buffer : arrivals.next();
    b.recv(peer(source), operands[source], bytes);
    b.send(peer((own + turn) % radix), held, bytes);
  }
  const Place partial = operands[own == 0 ? 1 : 0];
  for (int digit = 1; digit < radix; ++digit) {
    b.reduce(digit + 1 == radix ? recv_buffer : partial, digit == 1 ? operands[0] : partial, operands[digit],
             bytes);
  }
}

// An inclusive scan over the ranks from `first` on, of the vectors in `held`.
void scan_from(Builder& b, int first, Place held) {
  const uint64_t bytes = b.call.bytes;
  Rotation arrivals(b, 2, bytes);
  for (int64_t distance = 1; distance < b.ranks - first; distance *= 2) {
    if (b.rank + distance < b.ranks) b.send(neighbour(b, distance), held, bytes);
    if (b.rank - distance < first) continue;
    const Place arrived = held == recv_buffer ? arrivals.next() : recv_buffer;
    b.recv(neighbour(b, -distance), arrived, bytes);
    b.reduce(recv_buffer, arrived, held, bytes);
    held = recv_buffer;
  }
  b.copy(recv_buffer, held, bytes);
}

}  // namespace

void doubling_allreduce(Builder& b) {
  const int radix = std::clamp(b.ranks, 2, static_cast<int>(b.parameter(0)));
  const Fold fold(b, radix);
  Place held = reduce_up(b, fold.tree, recv_buffer);
  if (fold.leads()) {
    Rotation arrivals(b, radix - 1, b.call.bytes);
    for (int stride = 1; stride < fold.runs; stride *= radix) {
      combine_digit(b, fold, radix, stride, held, arrivals);
      held = recv_buffer;
    }
    b.copy(recv_buffer, held, b.call.bytes);
  }
  bcast_down(b, fold.tree);
}

void doubling_allgather(Builder& b) {
  const Fold fold(b, 2);
  const Pieces blocks = Pieces::received(b);
  const uint64_t all = blocks.bytes(0, b.ranks);
  if (!fold.leads()) {
    b.send(fold.tree.parent, b.input(), b.call.bytes);
    return b.recv(fold.tree.parent, recv_buffer, all);
  }
  const auto place_of = [&](int run) { return recv_buffer + blocks.offset(fold.first(run)); };
  b.copy(recv_buffer + blocks.offset(b.rank), b.input(), b.call.bytes);
  gather_up(b, fold.tree, blocks, place_of(fold.own));
  for (int runs = 1; runs < fold.runs; runs *= 2) {
    const int peer = fold.leader(fold.own ^ runs), mine = fold.own & -runs, theirs = mine ^ runs;
    b.recv(peer, place_of(theirs), blocks.bytes(fold.first(theirs), fold.first(theirs + runs)));
    b.send(peer, place_of(mine), blocks.bytes(fold.first(mine), fold.first(mine + runs)));
  }
  for (const Subtree& child : fold.tree.children) b.send(child.rank, recv_buffer, all);
}

void doubling_scan(Builder& b) { scan_from(b, 0, b.input()); }

// Each vector moves up one rank, and those ranks then scan.
void doubling_exscan(Builder& b) {
  const bool sends = b.rank + 1 < b.ranks;
  if (sends) b.send(b.rank + 1, b.input(), b.call.bytes);
  if (b.rank == 0) return;
  const Place shifted = sends && b.call.in_place != 0 ? b.scratch(b.call.bytes) : recv_buffer;
  b.recv(b.rank - 1, shifted, b.call.bytes);
  scan_from(b, 1, shifted);
}

}  // namespace colltool::p2p
