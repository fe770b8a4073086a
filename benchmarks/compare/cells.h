/* What the timed programs share. Each is started as
 *
 *   PROGRAM SECONDS_A_CELL CALL:SIZE...
 *
 * and prints for each cell the call, the size, the median microseconds of the slowest rank, and the
 * nanoseconds of a cache-line hop before and after. */
#pragma once

#include "probe.h"

static World world;

/* The largest value of all ranks, by point-to-point messages: an MPI's own collectives must not decide how
 * evenly its ranks start. */
static double largest_of_all(double value) {
  for (int step = 1; step < world.ranks; step *= 2) {
    double other = 0;
    PMPI_Sendrecv(&value, 1, MPI_DOUBLE, (world.rank + step) % world.ranks, 0, &other, 1, MPI_DOUBLE,
                  (world.rank - step + world.ranks) % world.ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    value = other > value ? other : value;
  }
  return value;
}

static void start_together(void) {
  const double start = largest_of_all(now()) + 4e-6 + 0.2e-6 * world.ranks;
  while (world.is_tight && now() < start) {
  }
}

/* `sample` makes call number `serial`, and gives its seconds. */
static double median_of_slowest(double (*sample)(void* cell, int serial), void* cell, double seconds) {
  enum { most_calls = 2000, fewest_calls = 5, warm_calls = 3 };
  static double times[warm_calls + most_calls];
  const double begin = now();
  int calls = 0;
  for (double spent = 0; calls < warm_calls + (spent < seconds ? most_calls : fewest_calls); ++calls) {
    times[calls] = sample(cell, calls);
    spent = largest_of_all(now() - begin);
  }
  PMPI_Allreduce(MPI_IN_PLACE, times, calls, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return median_of(times + warm_calls, calls - warm_calls);
}

static int run_cells(int argc, char** argv,
                     double (*time_cell)(const char* call, long size, double seconds)) {
  MPI_Init(&argc, &argv);
  world = join_world();
  require(argc > 2 && atof(argv[1]) > 0, "the arguments are SECONDS_A_CELL CALL:SIZE...");
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  if (world.rank == 0) printf("version %.*s\n", (int)strcspn(version, ",\n"), version);
  for (int i = 2; i < argc; ++i) {
    char call[32];
    long size = 0;
    require(sscanf(argv[i], "%31[a-z_]:%ld", call, &size) == 2 && size >= 0 && size % 8 == 0 &&
                size <= (1L << 31) / world.ranks,
            "a cell is CALL:SIZE, with a multiple of 8, and at most 2 GiB over all ranks");
    const double hop_before = hop_seconds(&world);
    const double time = time_cell(call, size, atof(argv[1]));
    const double hop_after = hop_seconds(&world);
    if (world.rank == 0)
      printf("cell %s %ld %.4f %.1f %.1f\n", call, size, time * 1e6, hop_before * 1e9, hop_after * 1e9);
  }
  return MPI_Finalize();
}
