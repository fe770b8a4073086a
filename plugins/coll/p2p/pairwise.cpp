// Pairwise exchange: in step i each rank sends to the rank i places on and receives from the rank i places
// back, so no rank is everybody's target at once. A window of steps is in flight at a time.
// Preconditions: none. Reduce-scatter keeps rank order with one sum each for the ranks before and after.
// Cost: (p - 1) a + f n b, plus f n g for reduce-scatter.
#include "algorithms.hpp"

namespace colltool::p2p {
namespace {

// Calls exchange(target, source) for each step.
template <typename Exchange>
void in_windows(Builder& b, int64_t window, Exchange exchange) {
  for (int step = 1; step < b.ranks; ++step) {
    if (step > 1 && (step - 1) % window == 0) b.fence();
    exchange(neighbour(b, step), neighbour(b, -step));
  }
}

}  // namespace

void allgather_in_windows(Builder& b, int64_t window) {
  const Pieces blocks = Pieces::received(b);
  in_windows(b, window, [&](int target, int source) {
    recv_data(b, source, recv_buffer + blocks.offset(source), blocks.bytes(source));
    send_data(b, target, b.input(), blocks.bytes(b.rank));
  });
  b.copy(recv_buffer + blocks.offset(b.rank), b.input(), blocks.bytes(b.rank));
}

void alltoall_in_windows(Builder& b, int64_t window) {
  const Pieces sent = Pieces::sent(b), received = Pieces::received(b);
  in_windows(b, window, [&](int target, int source) {
    recv_data(b, source, recv_buffer + received.offset(source), received.bytes(source));
    send_data(b, target, send_buffer + sent.offset(target), sent.bytes(target));
  });
  b.copy(recv_buffer + received.offset(b.rank), send_buffer + sent.offset(b.rank), sent.bytes(b.rank));
}

void pairwise_allgather(Builder& b) { allgather_in_windows(b, b.parameter(0)); }
void pairwise_alltoall(Builder& b) { alltoall_in_windows(b, b.parameter(0)); }

// Sources come in falling order, first those before this rank and then those after it.
void pairwise_reduce_scatter(Builder& b) {
  const Pieces blocks = Pieces::sent(b);
  const uint64_t bytes = blocks.bytes(b.rank);
  const bool needs_later_sum = b.call.commutative == 0 && b.rank + 1 < b.ranks;
  const Place later_sum = b.scratch(needs_later_sum ? bytes : 0);
  Rotation arrivals(b, b.parameter(0), bytes);
  Place held = send_buffer + blocks.offset(b.rank);
  in_windows(b, b.parameter(0), [&](int target, int source) {
    send_data(b, target, send_buffer + blocks.offset(target), blocks.bytes(target));
    const bool is_later = needs_later_sum && source > b.rank;
    if (is_later && source + 1 == b.ranks) return recv_data(b, source, later_sum, bytes);
    const Place arrived = is_later || held == recv_buffer ? arrivals.next() : recv_buffer;
    recv_data(b, source, arrived, bytes);
    if (is_later) return b.reduce(later_sum, arrived, later_sum, bytes);
    b.reduce(recv_buffer, arrived, held, bytes);
    held = recv_buffer;
  });
  needs_later_sum ? b.reduce(recv_buffer, held, later_sum, bytes) : b.copy(recv_buffer, held, bytes);
}

}  // namespace colltool::p2p
