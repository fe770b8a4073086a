// Bruck's algorithms (Bruck, Ho, Kipnis, Upfal and Weathersby 1997). In allgather a rank passes on all that
// it has over a distance that doubles. In alltoall a block makes one hop for each nonzero digit of the
// distance to its destination.
// Preconditions: none.
// Cost: L a + f n b for allgather, where blocks that wrap around the buffer's end take a second message
// instead of a rotation; L a + L n b / 2 and local copies for alltoall with radix 2.
#include "algorithms.hpp"

namespace colltool::p2p {
namespace {

// Calls move(place, bytes) for `count` pieces from `first` on, around the ring.
template <typename Move>
void for_wrapped(const Builder& b, const Pieces& pieces, Place area, int first, int count, Move move) {
  const int before_end = std::min(count, b.ranks - first);
  move(area + pieces.offset(first), pieces.bytes(first, first + before_end));
  if (before_end < count) move(area, pieces.bytes(0, count - before_end));
}

// Sends on the blocks whose distance has `digit` at `stride`. Those form runs in `area`.
void hop(Builder& b, Place area, int64_t radix, int64_t stride, int64_t digit, Place out, Place in,
         uint64_t& packed) {
  const auto for_runs = [&](auto visit) {
    uint64_t at = packed;
    for (int64_t first = digit * stride; first < b.ranks; first += radix * stride) {
      const uint64_t bytes = std::min(stride, b.ranks - first) * b.call.bytes;
      visit(area + first * b.call.bytes, at, bytes);
      at += bytes;
    }
    return at;
  };
  const uint64_t end =
      for_runs([&](Place run, uint64_t at, uint64_t bytes) { b.copy(out + at, run, bytes); });
  b.recv(neighbour(b, -digit * stride), in + packed, end - packed);
  b.send(neighbour(b, digit * stride), out + packed, end - packed);
  packed = for_runs([&](Place run, uint64_t at, uint64_t bytes) { b.copy(run, in + at, bytes); });
}

}  // namespace

void share_by_bruck(Builder& b, const Pieces& pieces, Place area, int complete) {
  for (int64_t held = 1; held < b.ranks; held *= 2) {
    const auto count = static_cast<int>(std::min(held, b.ranks - held));
    const int source = neighbour(b, held), target = neighbour(b, -held);
    if (b.rank != complete) {
      for_wrapped(b, pieces, area, source, count,
                  [&](Place to, uint64_t bytes) { recv_data(b, source, to, bytes); });
    }
    if (target != complete) {
      for_wrapped(b, pieces, area, b.rank, count,
                  [&](Place from, uint64_t bytes) { send_data(b, target, from, bytes); });
    }
  }
}

void bruck_allgather(Builder& b) {
  b.copy(recv_buffer + b.call.bytes * b.rank, b.input(), b.call.bytes);
  share_by_bruck(b, Pieces::received(b), recv_buffer, -1);
}

// Ranks may lay their blocks out differently, so messages use a packed layout that all share.
void bruck_allgatherv(Builder& b) {
  const colltool_block* blocks = b.call.recv_blocks;
  std::vector<colltool_block> packed(b.ranks);
  uint64_t total = 0;
  bool is_packed = true;
  for (int rank = 0; rank < b.ranks; total += blocks[rank++].bytes) {
    packed[rank] = {static_cast<int64_t>(total), blocks[rank].bytes};
    is_packed &= blocks[rank].bytes == 0 || blocks[rank].offset == packed[rank].offset;
  }
  const Place area = is_packed ? recv_buffer : b.scratch(total);
  b.copy(area + packed[b.rank].offset, b.input(), blocks[b.rank].bytes);
  share_by_bruck(b, Pieces::of(packed), area, -1);
  for (int rank = 0; rank < b.ranks && !is_packed; ++rank) {
    b.copy(recv_buffer + blocks[rank].offset, area + packed[rank].offset, blocks[rank].bytes);
  }
}

void bruck_alltoall(Builder& b) {
  const uint64_t block = b.call.bytes, all = block * b.ranks, before = block * b.rank;
  const int64_t radix = b.parameter(0);
  // Block i of the area has i ranks to travel in all.
  const Place area = b.scratch(all), out = b.scratch(all), in = b.scratch(all);
  b.copy(area, send_buffer + before, all - before);
  b.copy(area + (all - before), send_buffer, before);
  for (int64_t stride = 1; stride < b.ranks; stride *= radix) {
    uint64_t packed = 0;
    for (int64_t digit = 1; digit < radix && digit * stride < b.ranks; ++digit)
      hop(b, area, radix, stride, digit, out, in, packed);
  }
  for (int distance = 0; distance < b.ranks; ++distance) {
    b.copy(recv_buffer + block * neighbour(b, -distance), area + block * distance, block);
  }
}

}  // namespace colltool::p2p
