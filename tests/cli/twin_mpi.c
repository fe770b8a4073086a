// This build's MPI under another version, to stand for a second installation.
#include <mpi.h>
#include <stdio.h>

int PMPI_Get_library_version(char* version, int* length) {
  *length = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "MPICH Version: %s-twin\n", MPICH_VERSION);
  return MPI_SUCCESS;
}
