// Rabenseifner's algorithm (2004): recursive halving leaves each rank with one finished slice of the vector,
// and the same steps in reverse collect the slices. Partners start as neighbours, which keeps rank order.
// Preconditions: none. Ranks beyond a power of two hand their data to a neighbour.
// Cost: 2 L a + 2 f n b + f n g; if p is no power of two, about 2 a + 2 n b + n g more.
#include "algorithms.hpp"
#include "fold.hpp"
#include "halves.hpp"

namespace colltool::p2p {
namespace {

// Leaves this rank's finished slice in its place in `work`.
Halvings halve(Builder& b, const Fold& fold, Place held, Place work) {
  const uint64_t element = b.call.element_bytes;
  Halvings rounds;
  colltool_block slice{0, b.call.bytes};
  for (int bit = 1; bit < fold.runs; bit *= 2) {
    const uint64_t half = slice.bytes / element / 2 * element;
    const colltool_block low{slice.offset, half},
        high{slice.offset + static_cast<int64_t>(half), slice.bytes - half};
    const bool is_low = (fold.own & bit) == 0;
    slice = is_low ? low : high;
    rounds.push_back({fold.leader(fold.own ^ bit), slice, is_low ? high : low});
  }
  b.copy(work + slice.offset, combine_halves(b, rounds, held, work) + slice.offset, slice.bytes);
  return rounds;
}

}  // namespace

void rabenseifner_allreduce(Builder& b) {
  const Fold fold(b);
  const Place held = reduce_up(b, fold.tree, recv_buffer);
  if (fold.leads()) exchange_halves(b, halve(b, fold, held, recv_buffer), recv_buffer);
  bcast_down(b, fold.tree);
}

void rabenseifner_reduce(Builder& b) {
  const Fold fold(b);
  const Place work = b.rank == b.call.root ? recv_buffer : b.scratch(fold.leads() ? b.call.bytes : 0);
  const Place held = reduce_up(b, fold.tree, work);
  if (!fold.leads()) return;
  const unsigned unlike_root = fold.own ^ fold.run_of(b.call.root);
  gather_halves(b, halve(b, fold, held, work), static_cast<int>(std::bit_width(unlike_root)) - 1, work);
}

}  // namespace colltool::p2p
