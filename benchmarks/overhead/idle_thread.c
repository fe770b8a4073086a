/* The processor time of all other threads while the program sleeps, after a nonblocking collective that is
 * long enough to start the progress thread. */
#include "../compare/probe.h"

static double seconds_of_other_threads(void) {
  return seconds_on(CLOCK_PROCESS_CPUTIME_ID) - seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

int main(int argc, char** argv) {
  enum { count = 1 << 20, idle_seconds = 3 };
  MPI_Init(&argc, &argv);
  const World world = join_world();
  double* vector = calloc(count, sizeof *vector);
  require(vector != NULL, "out of memory");
  const double at_start = seconds_of_other_threads();
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, vector, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
  usleep(100000);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  const double after_work = seconds_of_other_threads();
  sleep(idle_seconds);
  double used[] = {after_work - at_start, seconds_of_other_threads() - after_work};
  PMPI_Allreduce(MPI_IN_PLACE, used, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  require(used[0] > 100e-6, "no other thread did the work; use `colltool run --mca progress thread`");
  if (world.rank == 0) {
    printf("other threads: %.0f us for the collective, then %.0f us in %d idle seconds (%.4f%% of a core)\n",
           used[0] * 1e6, used[1] * 1e6, idle_seconds, used[1] / idle_seconds * 100);
  }
  free(vector);
  return MPI_Finalize();
}
