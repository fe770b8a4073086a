/* What malleability costs on the pool, as rank 0 sees it; run.sh starts it.
 *   pset_costs resize CALLS [TRACE]    adapt calls that change the size, scheduler included
 *   pset_costs idle                    adapt calls with nothing to do
 *   pset_costs sleep SECONDS           the processor time of a spare that waits so long to join */
#define _GNU_SOURCE
#include <dyn_psets.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double seconds_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int by_value(const void* a, const void* b) {
  return (*(double*)a > *(double*)b) - (*(double*)a < *(double*)b);
}

static int grows_on_one_processor;

static void compare_processors(const dyn_pset_state_t* state) {
  int processors[2] = {sched_getcpu(), -sched_getcpu()};
  MPI_Allreduce(MPI_IN_PLACE, processors, 2, MPI_INT, MPI_MAX, state->mpicomm);
  grows_on_one_processor += processors[0] == -processors[1];
}

static void time_resizes(dyn_pset_state_t* state, int calls) {
  enum { most = 500 };
  static double times[2][most];
  int counts[2] = {0, 0}, terminate = 0, reconfigured = 0;
  for (int call = 0; call < calls && call < most && !terminate; ++call) {
    if (!state->is_dynamic && state->mpisize == 1) usleep(20000); /* for the last leaver to fall asleep */
    if (state->mpisize == 2) compare_processors(state);
    const double start = seconds_on(CLOCK_MONOTONIC);
    dyn_pset_adapt(state, &terminate, &reconfigured);
    const int grew = state->mpisize == 2;
    if (reconfigured) times[grew][counts[grew]++] = seconds_on(CLOCK_MONOTONIC) - start;
  }
  for (int grew = 1; grew >= 0 && state->mpirank == 0 && counts[grew] > 0; --grew) {
    qsort(times[grew], counts[grew], sizeof(double), by_value);
    printf("%s: best %.0f us, median %.0f us, worst %.0f us, of %d\n", grew ? "grow 1 -> 2" : "shrink 2 -> 1",
           1e6 * times[grew][0], 1e6 * times[grew][counts[grew] / 2], 1e6 * times[grew][counts[grew] - 1],
           counts[grew]);
  }
  if (state->mpirank == 0)
    printf("grows that left both ranks on one processor: %d\n", grows_on_one_processor);
}

static void time_idle_calls(dyn_pset_state_t* state, const char* name,
                            int (*adapt)(dyn_pset_state_t*, int*, int*), int calls) {
  int terminate = 0, reconfigured = 0;
  MPI_Barrier(state->mpicomm);
  const double start = seconds_on(CLOCK_MONOTONIC);
  for (int call = 0; call < calls; ++call) adapt(state, &terminate, &reconfigured);
  MPI_Barrier(state->mpicomm);
  if (state->mpirank != 0) return;
  printf("%s with nothing to do, size %d: %.2f us\n", name, state->mpisize,
         1e6 * (seconds_on(CLOCK_MONOTONIC) - start) / calls);
}

static double used_before_sleep, start_of_sleep;

/* It includes the cost of connecting and of joining, so it is an upper bound. */
static int report_sleep(dyn_pset_state_t* state) {
  (void)state;
  const double slept = seconds_on(CLOCK_MONOTONIC) - start_of_sleep;
  printf("sleeping spare: %.4f%% of a core over %.1f s\n",
         100 * (seconds_on(CLOCK_PROCESS_CPUTIME_ID) - used_before_sleep) / slept, slept);
  return 0;
}

int main(int argc, char** argv) {
  const char* what = argc > 1 ? argv[1] : "idle";
  const int amount = argc > 2 ? atoi(argv[2]) : 1, sleeps = strcmp(what, "sleep") == 0;
  MPI_Init(&argc, &argv);
  if (argc > 3) dyn_pset_set_output(argv[3], 2);
  used_before_sleep = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  start_of_sleep = seconds_on(CLOCK_MONOTONIC);
  dyn_pset_state_t* state =
      dyn_pset_init("mpi://WORLD", NULL, MPI_INFO_NULL, NULL, sleeps ? report_sleep : NULL, NULL, NULL);
  if (state == NULL) return MPI_Finalize();
  if (strcmp(what, "resize") == 0) {
    time_resizes(state, amount);
  } else if (!sleeps) {
    time_idle_calls(state, "adapt_nb", dyn_pset_adapt_nb, 200000);
    time_idle_calls(state, "adapt", dyn_pset_adapt, 2000);
  } else if (!state->is_dynamic) {
    sleep(amount);
    dyn_pset_adapt(state, NULL, NULL);
  }
  dyn_pset_finalize(&state, NULL);
  return MPI_Finalize();
}
