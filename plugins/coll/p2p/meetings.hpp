// Whom a rank meets in an allreduce of whole vectors, in ceil(log_k p) rounds for any p.
#pragma once

#include <cstdint>
#include <vector>

namespace colltool::p2p {

// Both lists ascend.
struct Meeting {
  std::vector<int> operands;  // whose vectors this rank combines; it may be one of them
  std::vector<int> targets;   // who else gets this rank's vector
};

// All ranks bracket the operands alike, and keep them in rank order.
std::vector<Meeting> meetings_of(int rank, int ranks, int64_t radix);

}  // namespace colltool::p2p
