// Cases that run the collectives of the option `only` over many arguments.
#include <algorithm>
#include <cstring>

#include "call.hpp"

namespace conformance {
namespace {

// One call of each, of the option `bytes`.
const Case once("once", [] {
  for (Collective c : chosen_collectives())
    run({.collective = c, .comm = comm, .count = number("bytes", 8) / 4});
});

// The option `rounds` of drawn calls, of the option `bytes`.
const Case drawn("drawn", [] {
  for (Collective c : chosen_collectives()) {
    for (int round = 0; round < number("rounds", 1); ++round)
      run(varied(c, comm, number("bytes", 8), mix(mix(round, static_cast<int>(c)), number("bytes", 8))));
  }
});

const Case roots("roots", [] {
  for (Collective c : chosen_collectives()) {
    for (int root = 0; root < (has_root(c) ? ranks : 1); ++root) {
      for (bool in_place : {false, true}) {
        for (int64_t count : {int64_t{0}, int64_t{3}, number("bytes", 40004) / 4})
          run({.collective = c,
               .comm = comm,
               .count = count,
               .root = root,
               .in_place = in_place,
               .seed = mix(root, count)});
      }
    }
  }
});

// Both sides of every likely threshold up to the option `most`, as plain words and with all else drawn.
const Case sizes("sizes", [] {
  std::vector<int64_t> edges = {1, 48, 56, 3 << 10, 96 << 10};
  for (int64_t bytes = 8; bytes <= number("most", 1 << 19); bytes *= 2) edges.push_back(bytes);
  for (Collective c : chosen_collectives()) {
    for (int64_t edge : edges) {
      if (edge > number("most", 1 << 19)) continue;
      for (int64_t bytes : {edge - 1, edge, edge + 4}) {
        Spec spec = varied(c, comm, bytes, mix(static_cast<int>(c), bytes));
        if (edge <= 1 << 16 || bytes == edge + 4) run(spec);
        run({.collective = c,
             .comm = comm,
             .count = bytes / 4,
             .root = spec.root,
             .in_place = !spec.in_place,
             .seed = spec.seed});
      }
    }
  }
});

// Matrices are multiplied in rank order, to every root, with another stride on every other rank.
const Case operand_order("operand_order", [] {
  for (Collective c : chosen_collectives()) {
    for (int root = 0; is_reduction(c) && root < (has_root(c) ? ranks : 1); ++root) {
      for (int64_t count : {int64_t{2}, number("bytes", 80000) / 16}) {
        run({.collective = c,
             .comm = comm,
             .count = count,
             .root = root,
             .in_place = (root + count) % 2 == 1,
             .element = Element::matrix,
             .recv_layout = rank % 2 == 1 ? Layout::strided : Layout::plain});
      }
    }
  }
});

// One message in three descriptions: one long element, plain words and strided words, each in every role.
const Case descriptions("descriptions", [] {
  for (Collective c : {Collective::bcast, Collective::gather}) {
    for (int64_t count : {12, 13, 256, 257, 1025, 8191, 8193, 100003}) {
      for (int shift = 0; shift < 3 && 4 * count >= number("least", 0); ++shift) {
        const int role = (rank + shift) % 3;
        const Layout layout = role == 2 ? Layout::strided : Layout::plain;
        run({.collective = c,
             .comm = comm,
             .count = count,
             .send_layout = layout,
             .recv_layout = layout,
             .as_one_element = role == 0});
      }
    }
  }
});

// The barrier's only result: no rank leaves before the last has entered.
const Case barrier_holds("barrier_holds", [] {
  for (int late = 0; late < ranks; ++late) {
    const auto now = [] {
      timespec time{};
      clock_gettime(CLOCK_MONOTONIC, &time);
      return int64_t{time.tv_sec} * 1000000000 + time.tv_nsec;
    };
    if (rank == late) sleep_ms(10);
    int64_t entered = now();
    run({.comm = comm});
    const int64_t left = now();
    MPI_Bcast(&entered, 1, MPI_INT64_T, late, comm);
    require(left >= entered, "left before rank " + std::to_string(late) + " entered");
  }
});

// More than 2 GiB, in elements that an int can count.
const Case huge("huge", [] {
  constexpr int count = (1 << 28) + 1001;
  std::vector<uint64_t> data(count);
  for (int index = 0; rank == 0 && index < count; ++index) data[index] = index;
  MPI_Bcast(data.data(), count, MPI_UINT64_T, 0, comm);
  MPI_Allreduce(MPI_IN_PLACE, data.data(), count, MPI_UINT64_T, MPI_SUM, comm);
  uint64_t index = 0;
  while (index < count && data[index] == index * ranks) ++index;
  require(index == count, "element " + std::to_string(index) + " is wrong");
});

}  // namespace
}  // namespace conformance
