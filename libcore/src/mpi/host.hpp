// The host MPI, reached through one table: colltool links no MPI, so that it can serve whichever the
// program has loaded.
#pragma once

#include <string>
#include <string_view>

#include "mpi/host_functions.hpp"

namespace colltool::mpi {

struct Host {
#define COLLTOOL_HOST_FUNCTION(name) decltype(&PMPI_##name) name = nullptr;
  COLLTOOL_HOST_FUNCTIONS(COLLTOOL_HOST_FUNCTION)
  COLLTOOL_HOST_FUNCTIONS_OF_MPI_4(COLLTOOL_HOST_FUNCTION)  // null in an older library
#undef COLLTOOL_HOST_FUNCTION
};

// The PMPI_ functions, as in host.Bcast(...). Filled by bind_host or load_host.
extern Host host;

// Binds the table to the MPI library in this process. Throws Error if there is none, or if it is not
// known to be of this build's family. Cheap after the first success.
void bind_host();

// For the tools: loads the MPI library of this build unless the process has one, then binds.
void load_host();

// Any other symbol of the host library, or null.
void* host_symbol(const char* name);

// The first line of the library's own version text.
std::string host_version();

// Throws Error with MPI's text unless `code` is MPI_SUCCESS.
void check(int code, std::string_view doing);

}  // namespace colltool::mpi

// Open MPI's predefined handles are addresses within its library, which is not linked.
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global)                            \
  ([] {                                                                 \
    static void* const address = ::colltool::mpi::host_symbol(#global); \
    return static_cast<type>(address);                                  \
  }())
#endif
