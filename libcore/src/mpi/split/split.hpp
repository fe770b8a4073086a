// Splitting real communicators by topology.
#pragma once

#include <cstdint>
#include <vector>

#include "mpi/host.hpp"

namespace colltool::mpi {

// MPI_Comm_split_type. Every rank of `comm` must come through here, whatever its type; what is not ours
// goes to the host.
int comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* out) noexcept;

// This process's key at each level of the setting `levels`, innermost first. Keys compare within a node.
constexpr uint64_t no_level_key = 0;
std::vector<uint64_t> level_keys();

}  // namespace colltool::mpi
