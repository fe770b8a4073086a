#pragma once

#include <string>

namespace colltool::cli {

// Loads this MPI library ("" for the default), unless the process has one. If this command was linked for
// another ABI, the right one starts afresh in its place. Throws Error.
void use_mpi(const std::string& library);

// For a tool's rank, before MPI_Init: loads the MPI of the launcher that started it, unless one is
// preloaded. Throws Error if this build cannot use that MPI. If the launcher shows none, it loads the
// default, and says so.
void load_mpi_of_launcher();

}  // namespace colltool::cli
