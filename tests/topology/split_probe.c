/* An unmodified MPI program. Each argument is one MPI_Comm_split_type, as TYPE or TYPE=VALUE; several,
 * separated by '|', go to the ranks in turn. Keys reverse the ranks. For each, rank 0 prints the first member
 * of every rank's new communicator (-1 for none), and the info's resource type. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
  const char* name;
  int type;
  const char* key;
} types[] = {
    {"shared", MPI_COMM_TYPE_SHARED, "shmem_topo"},
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    {"guided", MPI_COMM_TYPE_HW_GUIDED, "mpi_hw_resource_type"},
    {"unguided", MPI_COMM_TYPE_HW_UNGUIDED, ""},
#endif
#ifdef MPI_COMM_TYPE_RESOURCE_GUIDED
    {"resource", MPI_COMM_TYPE_RESOURCE_GUIDED, "mpi_hw_resource_type"},
#endif
#ifdef MPIX_COMM_TYPE_NEIGHBORHOOD
    {"network", MPIX_COMM_TYPE_NEIGHBORHOOD, "network_topo"},
#endif
    {"undefined", MPI_UNDEFINED, ""},
};

static char* own_request(char* argument, int rank) {
  char* requests[16];
  int count = 0;
  while (argument != NULL && count < 16) requests[count++] = strsep(&argument, "|");
  return requests[count > 1 ? rank % count : 0];
}

static void split_and_print(char* request, int rank, int size) {
  const char* name = strsep(&request, "=");
  size_t which = 0;
  while (strcmp(types[which].name, name) != 0) {
    if (++which == sizeof types / sizeof *types) MPI_Abort(MPI_COMM_WORLD, 3);
  }
  MPI_Info info;
  MPI_Info_create(&info);
  if (request != NULL) MPI_Info_set(info, types[which].key, request);
  MPI_Comm part;
  MPI_Comm_split_type(MPI_COMM_WORLD, types[which].type, -rank, info, &part);
  int first = part == MPI_COMM_NULL ? -1 : rank;
  if (part != MPI_COMM_NULL) {
    MPI_Bcast(&first, 1, MPI_INT, 0, part);
    MPI_Comm_free(&part);
  }
  int firsts[16];
  MPI_Gather(&first, 1, MPI_INT, firsts, 1, MPI_INT, 0, MPI_COMM_WORLD);
  char level[64] = "";
  int found = 0;
  if (request == NULL) MPI_Info_get(info, "mpi_hw_resource_type", sizeof level - 1, level, &found);
  MPI_Info_free(&info);
  if (rank != 0) return;
  for (int i = 0; i < size; ++i) printf("%s%d", i > 0 ? " " : "", firsts[i]);
  printf("%s%s\n", found ? " " : "", level);
}

/* As an OpenMP runtime would, after MPI_Init. */
static void pin_to_cpu_0(void) {
  cpu_set_t first;
  CPU_ZERO(&first);
  CPU_SET(0, &first);
  if (sched_setaffinity(0, sizeof first, &first) != 0) MPI_Abort(MPI_COMM_WORLD, 4);
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size > 16) MPI_Abort(MPI_COMM_WORLD, 2);
  for (int i = 1; i < argc; ++i) {
    if (strcmp(argv[i], "pin") == 0) {
      pin_to_cpu_0();
    } else {
      split_and_print(own_request(argv[i], rank), rank, size);
    }
  }
  return MPI_Finalize();
}
