// What the commands do with MPI, beside measuring. This header needs no mpi.h. The process must have loaded
// an MPI of `linked_abi`. Failures throw Error.
#pragma once

#include <string>
#include <vector>

#include "base/mpi_library.hpp"
#include "topology/strategies.hpp"

namespace colltool::ranks {

Abi linked_abi();

// What each rank tells of a split, as texts.
namespace told {
enum { node, node_name, cpus, leader, new_rank, group_name, reason, remedy, failure };
}
// Splits MPI_COMM_WORLD, from MPI_Init to MPI_Finalize. Rank 0 gets what all tell, and the others nothing.
std::vector<std::vector<std::string>> split_world(const std::string& hint);

// Those of this process's plugins. It needs no MPI.
const topology::Strategies& split_strategies();

// Starts MPI, and spawns `program argument`, which must come here too. The parent prints `passed` or
// `failed`. Gives the exit status.
int try_to_spawn(const std::string& program, std::string argument, std::string_view passed,
                 std::string_view failed);

}  // namespace colltool::ranks
