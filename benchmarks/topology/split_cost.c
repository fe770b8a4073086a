/* The cost of a repeated MPI_Comm_split_type beside the host's, which PMPI_ reaches.
 *   colltool run -n 2 --launcher-args '--bind-to core' -- split_cost */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { rounds = 21, calls_in_a_round = 200 };

typedef int Split(MPI_Comm, int, int, MPI_Info, MPI_Comm*);
typedef int Free(MPI_Comm*);

static double microseconds_a_call(Split* split, Free* release, int type, MPI_Info info) {
  PMPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int call = 0; call < calls_in_a_round; ++call) {
    MPI_Comm part;
    split(MPI_COMM_WORLD, type, 0, info, &part);
    if (part != MPI_COMM_NULL) release(&part);
  }
  return (MPI_Wtime() - start) * 1e6 / calls_in_a_round;
}

static int ascending(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median(double* times) {
  qsort(times, rounds, sizeof *times, ascending);
  return times[rounds / 2];
}

static void compare(const char* title, int type, const char* key, const char* value) {
  MPI_Info info = MPI_INFO_NULL;
  if (key != NULL) {
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
  }
  double ours[rounds], hosts[rounds], plain[rounds];
  for (int round = 0; round < rounds; ++round) {
    ours[round] = microseconds_a_call(MPI_Comm_split_type, MPI_Comm_free, type, info);
    hosts[round] = microseconds_a_call(PMPI_Comm_split_type, PMPI_Comm_free, type, info);
    plain[round] =
        microseconds_a_call(PMPI_Comm_split_type, PMPI_Comm_free, MPI_COMM_TYPE_SHARED, MPI_INFO_NULL);
  }
  if (key != NULL) MPI_Info_free(&info);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) return;
  printf("%-18s colltool %6.1f us; host %6.1f us (ratio %.2f); host with no hint %6.1f us (ratio %.2f)\n",
         title, median(ours), median(hosts), median(ours) / median(hosts), median(plain),
         median(ours) / median(plain));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  compare("no hint", MPI_COMM_TYPE_SHARED, NULL, NULL);
  compare("shmem_topo=numa", MPI_COMM_TYPE_SHARED, "shmem_topo", "numa");
  compare("shmem_topo=core", MPI_COMM_TYPE_SHARED, "shmem_topo", "core");
#if MPI_VERSION >= 4
  compare("guided, core", MPI_COMM_TYPE_HW_GUIDED, "mpi_hw_resource_type", "core");
#endif
  return MPI_Finalize();
}
