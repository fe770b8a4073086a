#pragma once

#include <optional>

#include "mpi/arguments.hpp"
#include "plan/neighbors.hpp"

namespace colltool::mpi {

// A communicator's topology at this rank.
struct Neighborhood {
  // The edges of one direction.
  struct Edges {
    std::vector<int> blocks;  // for each of the algorithms' blocks, its index among MPI's
    int degree = 0;           // MPI's number of blocks, which counts MPI_PROC_NULL
  };

  // Local. Nothing if it has no topology.
  static std::optional<Neighborhood> of(MPI_Comm comm);

  plan::Neighbors neighbors;
  Edges out, in;
  bool has_tight_ring = false;  // A periodic dimension has 1 or 2 ranks. Equal on all ranks.
};

// One buffer of any neighborhood collective, with a count and a displacement for each of the algorithms'
// blocks.
class EdgeBlocks {
 public:
  // The result points into this. It has no counts if MPI would reject the arrays.
  Side arrange(const Arguments& arguments, bool is_send, const Neighborhood::Edges& edges);

 private:
  std::vector<MPI_Count> numbers_;
  std::vector<MPI_Datatype> types_;
};

}  // namespace colltool::mpi
