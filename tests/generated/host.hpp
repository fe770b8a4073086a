// Which MPI the programs are compiled for, and what it offers.
#pragma once

#include <mpi.h>

#define HAS_MPI_4 (MPI_VERSION >= 4)
// Open MPI 5 has this part of MPI 4, and still reports version 3.1.
#if HAS_MPI_4 || (defined(OPEN_MPI) && OMPI_MAJOR_VERSION >= 5)
#define HAS_PERSISTENT_COLLECTIVES 1
#else
#define HAS_PERSISTENT_COLLECTIVES 0
#endif

// For leaving out legal calls on which the host alone fails. Never for colltool's faults.
namespace generated::host {

#ifdef OPEN_MPI
constexpr int open_mpi = OMPI_MAJOR_VERSION;
#else
constexpr int open_mpi = 0;
#endif

#ifdef MPICH_NUMVERSION
constexpr int mpich = MPICH_NUMVERSION / 10000000;
#elif defined(MPI_ABI_VERSION)
constexpr int mpich = 5;  // That header names no library; this is the one that it is tested on.
#else
constexpr int mpich = 0;
#endif

constexpr bool is_open_mpi = open_mpi != 0;
constexpr bool is_mpich = mpich != 0;

}  // namespace generated::host
