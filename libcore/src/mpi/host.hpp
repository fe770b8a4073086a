// The host MPI, reached through one table: colltool links no MPI, so that it can serve whichever the
// program has loaded.
#pragma once

#include <atomic>
#include <string_view>

#include "base/mpi_library.hpp"
#include "mpi/host_functions.hpp"

namespace colltool::mpi {

#if defined(MPI_ABI_VERSION) && MPI_ABI_VERSION > 0
inline constexpr Abi built_abi = Abi::standard;
#elif defined(OPEN_MPI)
inline constexpr Abi built_abi = Abi::open_mpi;
#else
inline constexpr Abi built_abi = Abi::mpich;
#endif

struct Host {
#define COLLTOOL_HOST_FUNCTION(name) decltype(&PMPI_##name) name = nullptr;
#define COLLTOOL_LATER_FUNCTION(name, ...) int (*name)(__VA_ARGS__) = nullptr;
  COLLTOOL_HOST_FUNCTIONS(COLLTOOL_HOST_FUNCTION)
  COLLTOOL_LATER_FUNCTIONS(COLLTOOL_LATER_FUNCTION)
#undef COLLTOOL_LATER_FUNCTION
#undef COLLTOOL_HOST_FUNCTION
};

// The PMPI_ functions, as in host.Bcast(...). Filled by bind_host or load_host.
extern Host host;

// Binds the table to the MPI library in this process. Throws Error if there is none, or if it is not of
// `built_abi`. Cheap after the first success.
void bind_host();

// Loads the default MPI library unless the process has one, then binds.
void load_host();

// Between MPI_Init and MPI_Finalize, when there is an MPI_COMM_WORLD.
bool has_world_model();
// Intel MPI calls itself initialized once a Session has started, though no MPI_Finalize will follow.
inline std::atomic<bool> is_initialized_by_session{false};

// Throws Error with MPI's text unless `code` is MPI_SUCCESS.
void check(int code, std::string_view doing);

}  // namespace colltool::mpi

// Open MPI's predefined handles are addresses within its library, which is not linked.
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global)                      \
  ([] {                                                           \
    static void* const address = ::colltool::mpi_symbol(#global); \
    return static_cast<type>(address);                            \
  }())
#endif
