// Recursive doubling: in each round a rank trades all that it has with a partner twice as far away. With
// radix k, allreduce trades within groups of about k, all of whom combine the vectors in rank order and so
// get the same bits. The scans pass their partial results upward only.
// Preconditions: none. With radix 2, ranks beyond a power of two hand their data to a neighbour.
// Cost: L (a + n b + n g) for the reductions and L a + f n b for allgather; two more steps for allreduce and
// allgather if p is no power of two, and one more for exscan. A higher radix takes ceil(log_k p) rounds for
// any p.
#include "algorithms.hpp"
#include "fold.hpp"
#include "meetings.hpp"

namespace colltool::p2p {
namespace {

// One round, whose ranks are runs of the fold. Returns where this rank's vector then is.
Place trade(Builder& b, const Fold& fold, const Meeting& meeting, Place held, Rotation& arrivals) {
  const uint64_t bytes = b.call.bytes;
  const auto& [sources, targets] = meeting;
  // Each rank starts beside itself, so that no rank is everybody's target at once.
  const size_t below = std::lower_bound(sources.begin(), sources.end(), fold.own) - sources.begin();
  const size_t above = std::upper_bound(targets.begin(), targets.end(), fold.own) - targets.begin();
  std::vector<Place> operands(sources.size(), held);
  for (size_t turn = 0; turn < std::max(sources.size(), targets.size()); ++turn) {
    if (turn < sources.size()) {
      const size_t at = (below + sources.size() - 1 - turn) % sources.size();
      if (sources[at] != fold.own) {
        operands[at] = turn == 0 && held != recv_buffer ? recv_buffer : arrivals.next();
        b.recv(fold.leader(sources[at]), operands[at], bytes);
      }
    }
    if (turn < targets.size()) b.send(fold.leader(targets[(above + turn) % targets.size()]), held, bytes);
  }
  if (sources.empty()) return held;
  const Place partial = operands[sources[0] == fold.own ? 1 : 0];
  for (size_t at = 1; at < operands.size(); ++at)
    b.reduce(at + 1 == operands.size() ? recv_buffer : partial, at == 1 ? operands[0] : partial, operands[at],
             bytes);
  return recv_buffer;
}

// Passes this rank's partial result on, and puts those of lower ranks before it.
class Scan {
 public:
  Scan(Builder& b, Place held)
      : b_(b), radix_(b.parameter(0)), arrivals_(b, radix_, b.call.bytes), held_(held) {}

  void prepend(int source) {
    const Place arrived = held_ == recv_buffer || b_.call.in_place != 0 ? arrivals_.next() : recv_buffer;
    b_.recv(source, arrived, b_.call.bytes);
    b_.reduce(recv_buffer, arrived, held_, b_.call.bytes);
    held_ = recv_buffer;
  }

  // Among the ranks from `first` on, each of which has combined `reach` vectors, or all that there are.
  void finish(int first, int64_t reach) {
    for (; reach < b_.ranks - first; reach *= radix_) {
      const int64_t farthest = reach * (radix_ - 1);
      for (int64_t distance = reach; distance <= farthest && b_.rank + distance < b_.ranks; distance += reach)
        b_.send(neighbour(b_, distance), held_, b_.call.bytes);
      for (int64_t distance = reach; distance <= farthest && b_.rank - distance >= first; distance += reach)
        prepend(neighbour(b_, -distance));
    }
    b_.copy(recv_buffer, held_, b_.call.bytes);
  }

 private:
  Builder& b_;
  int64_t radix_;
  Rotation arrivals_;
  Place held_;
};

}  // namespace

void doubling_allreduce(Builder& b) {
  const Fold fold = b.parameter(0) == 2 ? Fold(b) : Fold(b, b.ranks);
  Place held = reduce_up(b, fold.tree, recv_buffer);
  if (fold.leads()) {
    const std::vector<Meeting> meetings = meetings_of(fold.own, fold.runs, b.parameter(0));
    size_t most_arrivals = 0;
    for (const Meeting& meeting : meetings) {
      const size_t own = std::count(meeting.operands.begin(), meeting.operands.end(), fold.own);
      most_arrivals = std::max(most_arrivals, meeting.operands.size() - own);
    }
    Rotation arrivals(b, most_arrivals, b.call.bytes);
    for (const Meeting& meeting : meetings) held = trade(b, fold, meeting, held, arrivals);
    b.copy(recv_buffer, held, b.call.bytes);
  }
  bcast_down(b, fold.tree);
}

void doubling_allgather(Builder& b) {
  const Fold fold(b);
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

void doubling_scan(Builder& b) { Scan(b, b.input()).finish(0, 1); }

// Each vector moves up one rank, and those ranks then scan. Above radix 2 that move is part of the first
// round.
void doubling_exscan(Builder& b) {
  const int reach = b.parameter(0) == 2 ? 1 : static_cast<int>(b.parameter(0));
  const int targets = std::min(reach, b.ranks - 1 - b.rank);
  for (int distance = 1; distance <= targets; ++distance) b.send(b.rank + distance, b.input(), b.call.bytes);
  if (b.rank == 0) return;
  const Place shifted = targets > 0 && b.call.in_place != 0 ? b.scratch(b.call.bytes) : recv_buffer;
  b.recv(b.rank - 1, shifted, b.call.bytes);
  Scan scan(b, shifted);
  for (int distance = 2; distance <= std::min(reach, b.rank); ++distance) scan.prepend(b.rank - distance);
  scan.finish(1, reach);
}

}  // namespace colltool::p2p
