// Which MPI library this process has. All of it works before MPI_Init, and needs no mpi.h.
#pragma once

#include <string>
#include <vector>

namespace colltool {

enum class Abi { mpich, open_mpi, standard, unknown };

// As in file names: "mpich", "openmpi" or "standard".
const char* name_of(Abi abi);
// As in "the program uses ...".
const char* title_of(Abi abi);

// Those whose headers this build had. The first is the default MPI's.
const std::vector<Abi>& served_abis();
bool is_served(Abi abi);
const char* default_mpi_library();

// Whether colltool's preload stands before the MPI.
bool is_preloaded();

bool has_mpi();
// Any symbol of the process's MPI, never the preload's; or null.
void* mpi_symbol(const char* name);

// These two need an MPI.
Abi abi_of_mpi();
// The first line of the library's own version text.
std::string mpi_version();

// Why this installation cannot serve the process's MPI, with the remedy; or "".
std::string why_mpi_is_not_served();

// Whether an environment variable of the MPI's has a value that means yes.
bool is_switched_on(const char* variable);

// For a process that has no MPI yet. Throws Error.
void load_mpi_library(const std::string& file);

}  // namespace colltool
