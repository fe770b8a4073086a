/* A stand-in for a solver, to try job files and policies on a small machine: it sleeps where a solver
 * would work. On n ranks it lasts SERIAL + PARALLEL / n seconds, as Amdahl's law has it.
 *
 *   colltool-sleeper SERIAL PARALLEL */
#include <dyn_psets.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { iterations = 100 };

static int share_iteration(dyn_pset_state_t* state) {
  return MPI_Bcast(state->user_pointer, 1, MPI_INT, 0, state->mpicomm);
}

static double seconds_in(const char* text) {
  char* end = NULL;
  const double seconds = strtod(text, &end);
  return end != text && *end == '\0' && seconds >= 0 && seconds <= 1e6 ? seconds : -1;
}

int main(int argc, char** argv) {
  if (argc != 3 || seconds_in(argv[1]) < 0 || seconds_in(argv[2]) < 0) {
    fprintf(stderr, "usage: colltool-sleeper SERIAL_SECONDS PARALLEL_SECONDS\n");
    return 2;
  }
  int done = 0, terminate = 0, reconfigured = 0;
  do { /* A process that has been removed returns to the pool. */
    dyn_pset_state_t* state =
        dyn_pset_init("mpi://WORLD", &done, MPI_INFO_NULL, share_iteration, share_iteration, NULL, NULL);
    if (state == NULL) break;
    for (terminate = 0; !terminate && done < iterations;) {
      const double seconds = (seconds_in(argv[1]) + seconds_in(argv[2]) / state->mpisize) / iterations;
      const struct timespec nap = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
      nanosleep(&nap, NULL);
      if (++done < iterations) dyn_pset_adapt_nb(state, &terminate, &reconfigured);
    }
    if (dyn_pset_finalize(&state, NULL) != MPI_SUCCESS) return 1;
  } while (terminate);
  return 0;
}
