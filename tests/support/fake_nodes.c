/* Preloaded by tests, to make Open MPI or Intel MPI show one machine as FAKE_NODES nodes, as MPICH can by
 * itself. Ranks lie in blocks if FAKE_NODES_IN_BLOCKS is 1, and round-robin otherwise. It links no MPI, since
 * the launcher loads it too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>

#define HOST(name) ((__typeof__(name)*)dlsym(RTLD_NEXT, #name))

static int number_in(const char* variable) {
  const char* text = getenv(variable);
  return text != NULL ? atoi(text) : 1;
}

static int own_node(void) {
  const int is_open_mpi = getenv("OMPI_COMM_WORLD_RANK") != NULL;
  const int nodes = number_in("FAKE_NODES"),
            rank = number_in(is_open_mpi ? "OMPI_COMM_WORLD_RANK" : "PMI_RANK");
  const int ranks = number_in(is_open_mpi ? "OMPI_COMM_WORLD_SIZE" : "PMI_SIZE");
  return number_in("FAKE_NODES_IN_BLOCKS") ? rank * nodes / ranks : rank % nodes;
}

int PMPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* made) {
  int code = HOST(PMPI_Comm_split_type)(comm, type, key, info, made);
  if (code != MPI_SUCCESS || type != MPI_COMM_TYPE_SHARED) return code;
  MPI_Comm machine = *made;
  code = HOST(PMPI_Comm_split)(machine, own_node(), 0, made);
  HOST(PMPI_Comm_free)(&machine);
  return code;
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* made) {
  return PMPI_Comm_split_type(comm, type, key, info, made);
}
