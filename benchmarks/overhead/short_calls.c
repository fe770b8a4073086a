/* The shortest collectives back to back, by their MPI_ names, which `colltool run` takes, and by their PMPI_
 * names, which it does not. Each block of calls is paired with the cache-line hop measured beside it. */
#include "../compare/probe.h"

enum { blocks = 201, calls_a_block = 500 };

typedef enum { barrier, allreduce, in_place } Kind;

static double time_block(Kind kind, MPI_Comm comm, int bypass) {
  int ranks = 0;
  double sum = 0, result = 0;
  const double one = 1;
  PMPI_Comm_size(comm, &ranks);
  PMPI_Barrier(comm);
  const double start = now();
  for (int i = 0; i < calls_a_block; ++i) {
    if (kind == barrier) {
      (bypass ? PMPI_Barrier : MPI_Barrier)(comm);
    } else if (kind == allreduce) {
      (bypass ? PMPI_Allreduce : MPI_Allreduce)(&one, &result, 1, MPI_DOUBLE, MPI_SUM, comm);
    } else {
      result = 1;
#if MPI_VERSION >= 4
      (bypass ? PMPI_Allreduce_c : MPI_Allreduce_c)(MPI_IN_PLACE, &result, 1, MPI_DOUBLE, MPI_SUM, comm);
#else
      (bypass ? PMPI_Allreduce : MPI_Allreduce)(MPI_IN_PLACE, &result, 1, MPI_DOUBLE, MPI_SUM, comm);
#endif
    }
    sum += result;
    result = 0;
  }
  const double seconds = now() - start;
  require(kind == barrier || sum == (double)ranks * calls_a_block, "an allreduce gave a wrong result");
  return seconds / calls_a_block * 1e9;
}

static void compare(World* world, const char* label, Kind kind, MPI_Comm comm) {
  double hop[blocks], time[2][blocks], over_hop[blocks], over_host[blocks];
  for (int block = 0; block < blocks; ++block) {
    hop[block] = hop_seconds(world) * 1e9;
    for (int turn = 0; turn < 2; ++turn) {
      const int bypass = (block + turn) % 2;
      time[bypass][block] = time_block(kind, comm, bypass);
    }
    over_hop[block] = time[0][block] - hop[block];
    over_host[block] = time[0][block] - time[1][block];
  }
  if (world->rank != 0) return;
  printf("%-34s %7.0f %7.0f %7.0f %+10.0f %+12.1f\n", label, median_of(hop, blocks),
         median_of(time[0], blocks), median_of(time[1], blocks), median_of(over_hop, blocks),
         median_of(over_host, blocks));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  World world = join_world();
  require(world.is_tight, "this needs one node, with a CPU for each rank");
  MPI_Comm copy, alone;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  MPI_Comm_split(MPI_COMM_WORLD, world.rank, 0, &alone);
  if (world.rank == 0)
    printf("%-34s %7s %7s %7s %10s %12s\n", "nanoseconds", "hop", "MPI_", "PMPI_", "MPI_ - hop",
           "MPI_ - PMPI_");
  compare(&world, "barrier", barrier, MPI_COMM_WORLD);
  compare(&world, "allreduce 8", allreduce, MPI_COMM_WORLD);
  compare(&world, "allreduce_c 8, in place, on a dup", in_place, copy);
  /* With no peer to wait for, a few added nanoseconds stand out from the noise. */
  compare(&world, "allreduce 8, on one rank", allreduce, alone);
  MPI_Comm_free(&alone);
  MPI_Comm_free(&copy);
  return MPI_Finalize();
}
