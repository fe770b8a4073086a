#pragma once

namespace colltool::cli {

// For a tool's rank, before MPI_Init: loads the MPI of the launcher that started it, unless one is
// preloaded. Throws Error if this build cannot use that MPI. If the launcher shows none, it loads the
// build's, and says so.
void load_mpi_of_launcher();

}  // namespace colltool::cli
