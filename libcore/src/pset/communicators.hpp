// The ways in which a job's communicator is made. They throw Error.
#pragma once

#include <string>
#include <vector>

#include "mpi/host.hpp"

namespace colltool::pset {

// How another process of the job is started.
struct Invocation {
  std::string folder;
  std::string program;
  std::vector<std::string> command;  // runs the program with the preload
};

void copy_error_handler(MPI_Comm from, MPI_Comm to);

// first, first + 1, ..., up to but without `end`.
std::vector<int> rank_range(int first, int end);

// Replaces `group` by these ranks of `comm`, freeing the old one.
void assign_group(MPI_Group& group, MPI_Comm comm, const std::vector<int>& ranks);

// Collective over those ranks only.
MPI_Comm subset_of(MPI_Comm comm, const std::vector<int>& ranks);

// Collective. The processes of `comm` and then `count` new ones; or MPI_COMM_NULL on all, with the cause.
MPI_Comm spawn_into(MPI_Comm comm, int count, const Invocation& invocation, std::string& failure);
// The other side of spawn_into.
MPI_Comm join_parents(MPI_Comm parents);

// Collective. Gives the communicator a context of its own, which goes when it is freed.
void serve_collectives(MPI_Comm comm);
void free_communicator(MPI_Comm comm);

}  // namespace colltool::pset
