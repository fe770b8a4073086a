// Rabenseifner's algorithm (2004): recursive halving leaves each rank with one finished slice of the vector,
// and the same steps in reverse collect the slices. Partners start as neighbours, which keeps rank order.
// Preconditions: none. Ranks beyond a power of two hand their data to a neighbour.
// Cost: 2 L a + 2 f n b + f n g; if p is no power of two, about 2 a + 2 n b + n g more.
#include "algorithms.hpp"
#include "fold.hpp"

namespace colltool::p2p {
namespace {

struct Halving {
  int bit;  // in which the partner's run differs
  int peer;
  colltool_block kept, given;
};

// Leaves this rank's finished slice in its place in `work`, and returns the rounds, last first.
std::vector<Halving> halve(Builder& b, const Fold& fold, Place held, Place work) {
  const uint64_t element = b.call.element_bytes;
  std::vector<Halving> rounds;
  colltool_block slice{0, b.call.bytes};
  for (int bit = 1; bit < fold.runs; bit *= 2) {
    const uint64_t half = slice.bytes / element / 2 * element;
    const colltool_block low{slice.offset, half},
        high{slice.offset + static_cast<int64_t>(half), slice.bytes - half};
    const bool is_low = (fold.own & bit) == 0;
    const Halving& round = rounds.emplace_back(
        Halving{bit, fold.leader(fold.own ^ bit), is_low ? low : high, is_low ? high : low});
    slice = round.kept;
    const Place mine = held + slice.offset, sum = work + slice.offset;
    const Place arrived = held == work ? b.scratch(slice.bytes) : sum;
    recv_data(b, round.peer, arrived, slice.bytes);
    send_data(b, round.peer, held + round.given.offset, round.given.bytes);
    b.reduce(sum, is_low ? mine : arrived, is_low ? arrived : mine, slice.bytes);
    held = work;
  }
  b.copy(work + slice.offset, held + slice.offset, slice.bytes);
  std::reverse(rounds.begin(), rounds.end());
  return rounds;
}

}  // namespace

void rabenseifner_allreduce(Builder& b) {
  const Fold fold(b, 2);
  const Place held = reduce_up(b, fold.tree, recv_buffer);
  if (fold.leads()) {
    for (const Halving& round : halve(b, fold, held, recv_buffer)) {
      recv_data(b, round.peer, recv_buffer + round.given.offset, round.given.bytes);
      send_data(b, round.peer, recv_buffer + round.kept.offset, round.kept.bytes);
    }
  }
  bcast_down(b, fold.tree);
}

void rabenseifner_reduce(Builder& b) {
  const Fold fold(b, 2);
  const Place work = b.rank == b.call.root ? recv_buffer : b.scratch(fold.leads() ? b.call.bytes : 0);
  const Place held = reduce_up(b, fold.tree, work);
  if (!fold.leads()) return;
  const int unlike_root = fold.own ^ fold.run_of(b.call.root);
  for (const Halving& round : halve(b, fold, held, work)) {
    if ((unlike_root & round.bit) != 0)
      return send_data(b, round.peer, work + round.kept.offset, round.kept.bytes);
    recv_data(b, round.peer, work + round.given.offset, round.given.bytes);
  }
}

}  // namespace colltool::p2p
