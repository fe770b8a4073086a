#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mpi/host.hpp"
#include "node/arena.hpp"

namespace colltool::mpi {

// What the ranks of one node can share.
struct Node {
  int rank = 0;
  std::vector<int> members;  // ranks of the whole communicator
  std::vector<int> processes;
  std::shared_ptr<node::Arena> arena;
  std::string why_no_arena;        // on a rank that saw the cause
  std::string why_no_single_copy;  // on a rank that saw the cause
  bool single_copy = false;        // as far as this rank could tell
  bool oversubscribed = false;
  std::vector<int> processors;  // on which any of them may run
};

// Collective over `comm`, whose ranks have equal settings. Throws Error.
Node explore_node(MPI_Comm comm, const std::vector<int>& own_processors);

}  // namespace colltool::mpi
