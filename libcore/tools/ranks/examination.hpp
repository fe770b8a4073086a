// What the ranks of a job find when they set colltool up. This header needs no mpi.h.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace colltool::ranks {

struct Examination {
  int ranks = 0;
  std::string refusal;  // why nothing is served; then the rest is not filled in

  int nodes = 0;
  int most_ranks_on_a_node = 0;
  int unbound_ranks = 0;  // that share a node, and may run wherever any rank of it may
  std::string first_cpus;
  bool is_oversubscribed = false;
  bool has_shared_memory = false;
  bool has_single_copy = false;
  bool has_progress_thread = false;
  // Each from the first rank that knows a cause.
  std::string why_no_shared_memory, why_no_single_copy, sign_of_gpu;

  struct Call {
    std::string name;
    uint64_t bytes;
    std::string component;
  };
  std::vector<Call> calls;  // some that were tried, and what served them
};

// From MPI_Init to MPI_Finalize. Only rank 0 gets the result. Throws Error.
std::optional<Examination> examine_job();

}  // namespace colltool::ranks
