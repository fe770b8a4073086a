// Dissemination barrier (Hensgen, Finkel and Manber 1988): in round r each rank signals the ranks 1 to k - 1
// times k^r places on, and so passes on all that it has heard.
// Preconditions: none.
// Cost: ceil(log_k p) rounds of up to k - 1 empty messages.
#include "algorithms.hpp"

namespace colltool::p2p {

void dissemination_barrier(Builder& b) {
  const int64_t radix = b.parameter(0);
  for (int64_t stride = 1; stride < b.ranks; stride *= radix) {
    for (int64_t distance = stride; distance < stride * radix && distance < b.ranks; distance += stride) {
      b.recv(neighbour(b, -distance), {}, 0);
      b.send(neighbour(b, distance), {}, 0);
    }
    b.fence();
  }
}

}  // namespace colltool::p2p
