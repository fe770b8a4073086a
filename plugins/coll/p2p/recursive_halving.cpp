// Recursive halving: in each round a rank gives away the half of its remaining blocks that belongs on its
// partner's side, and combines what it gets with the other half. Partners start far apart.
// Preconditions: a commutative operation. Ranks beyond a power of two hand their data to a neighbour.
// Cost: L a + f n (b + g); if p is no power of two, about 2 a + n (b + g) more.
#include "algorithms.hpp"
#include "fold.hpp"

namespace colltool::p2p {

void halving_reduce_scatter(Builder& b) {
  const Fold fold(b);
  const Pieces blocks = Pieces::sent(b);
  const auto offset_of = [&](int run) { return blocks.offset(fold.first(run)); };
  const auto bytes_of = [&](int run, int runs) {
    return blocks.bytes(fold.first(run), fold.first(run + runs));
  };

  // `held` is where the vector would start; only the blocks still in play need exist.
  Place held = reduce_up(b, fold.tree, b.scratch(fold.tree.children.empty() ? 0 : blocks.bytes(0, b.ranks)));
  if (!fold.leads()) return scatter_down(b, fold.tree, blocks, recv_buffer);
  for (int runs = fold.runs / 2; runs > 0; runs /= 2) {
    const int peer = fold.leader(fold.own ^ runs), kept = fold.own & -runs, given = kept ^ runs;
    const uint64_t bytes = bytes_of(kept, runs);
    const Place sum = runs == 1 && fold.tree.children.empty() ? recv_buffer : b.scratch(bytes);
    recv_data(b, peer, sum, bytes);
    send_data(b, peer, held + offset_of(given), bytes_of(given, runs));
    b.reduce(sum, held + offset_of(kept), sum, bytes);
    held = sum + -offset_of(kept);
  }
  scatter_down(b, fold.tree, blocks, held + offset_of(fold.own));
  b.copy(recv_buffer, held + blocks.offset(b.rank), blocks.bytes(b.rank));
}

}  // namespace colltool::p2p
