// Finds each rank's colour: all ranks place themselves, exchange the answers and group them alike.
#pragma once

#include <string>
#include <vector>

#include "mpi/split/split.hpp"

namespace colltool::mpi {

// A communicator that is freed at the end of the scope.
struct ScopedComm {
  MPI_Comm comm = MPI_COMM_NULL;

  ScopedComm() = default;
  ScopedComm(const ScopedComm&) = delete;
  ScopedComm& operator=(const ScopedComm&) = delete;
  ~ScopedComm() {
    if (comm != MPI_COMM_NULL) host.Comm_free(&comm);
  }
};

// The functions below are collective, and throw Error only if MPI fails.

// Every rank's list of texts, which hold no zero byte.
std::vector<std::vector<std::string>> allgather_texts(MPI_Comm comm, const std::vector<std::string>& own);

// The lowest rank of `comm` that shares memory with this one. `node` gets all of those.
int split_into_nodes(MPI_Comm comm, ScopedComm& node);

SplitOutcome outcome_of_hint(MPI_Comm comm, const topology::Hint& hint);

// The largest piece of hardware that holds this rank and not all of `comm`.
SplitOutcome outcome_unguided(MPI_Comm comm);

}  // namespace colltool::mpi
