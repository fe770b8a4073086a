// Bruck's algorithms (Bruck, Ho, Kipnis, Upfal and Weathersby 1997). In allgather a rank passes on all that
// it has over a distance that doubles, or to k - 1 ranks with radix k. In alltoall a block makes one hop for
// each nonzero digit of the distance to its destination.
// Preconditions: none.
// Cost: L a + f n b for allgather, where a long bundle that wraps around the buffer's end takes a second
// message instead of a rotation; L a + L n b / 2 and local copies for alltoall.
#include "algorithms.hpp"
#include "circle.hpp"

namespace colltool::p2p {
namespace {

// Sends on the blocks whose distance has a nonzero digit at `stride`. Those of one digit form runs in `area`.
void hop(Builder& b, Place area, int64_t radix, int64_t stride, Place out, Place in) {
  std::vector<uint64_t> starts;  // of each digit's bundle, and then the end
  const auto for_runs = [&](auto visit) {
    starts.assign(1, 0);
    for (int64_t digit = 1; digit < radix && digit * stride < b.ranks; ++digit) {
      starts.push_back(starts.back());
      for (int64_t first = digit * stride; first < b.ranks; first += radix * stride) {
        const uint64_t bytes = std::min(stride, b.ranks - first) * b.call.bytes;
        visit(area + first * b.call.bytes, starts.back(), bytes);
        starts.back() += bytes;
      }
    }
  };
  for_runs([&](Place run, uint64_t at, uint64_t bytes) { b.copy(out + at, run, bytes); });
  for (int64_t digit = 1; digit < std::ssize(starts); ++digit) {
    const uint64_t start = starts[digit - 1], bytes = starts[digit] - start;
    b.recv(neighbour(b, -digit * stride), in + start, bytes);
    b.send(neighbour(b, digit * stride), out + start, bytes);
  }
  for_runs([&](Place run, uint64_t at, uint64_t bytes) { b.copy(run, in + at, bytes); });
}

}  // namespace

void bruck_allgather(Builder& b) { allgather_around_circle(b, bruck_reaches(b.ranks, b.parameter(0))); }

void bruck_alltoall(Builder& b) {
  const uint64_t block = b.call.bytes, all = block * b.ranks, before = block * b.rank;
  const int64_t radix = b.parameter(0);
  // Block i of the area has i ranks to travel in all.
  const Place area = b.scratch(all), out = b.scratch(all), in = b.scratch(all);
  b.copy(area, send_buffer + before, all - before);
  b.copy(area + (all - before), send_buffer, before);
  b.join_copies();
  for (int64_t stride = 1; stride < b.ranks; stride *= radix) hop(b, area, radix, stride, out, in);
  for (int distance = 0; distance < b.ranks; ++distance) {
    b.copy(recv_buffer + block * neighbour(b, -distance), area + block * distance, block);
  }
}

}  // namespace colltool::p2p
