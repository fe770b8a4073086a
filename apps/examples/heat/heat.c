/* Heat flow in a square plate whose top edge is hot, by Jacobi sweeps, on a job that changes size.
 * The rows are spread in blocks, and the result does not depend on the sizes that the job goes through.
 *
 *   pset-run -n 2 --resize 4,1,2 -- colltool-heat [WIDTH [SWEEPS [SWEEPS_BETWEEN_ADAPTS]]] */
#include <dyn_psets.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct plate {
  int width;
  int sweeps_done;
  MPI_Count first_row, rows;
  double *now, *next; /* rows + 2 rows each: the first and last are the neighbours' */
};

static double* new_rows(const struct plate* plate) {
  double* cells = calloc((size_t)(plate->rows + 2) * plate->width, sizeof(double));
  if (cells == NULL) {
    fprintf(stderr, "colltool-heat: out of memory\n");
    exit(1);
  }
  return cells;
}

static void take_block(const dyn_pset_state_t* state, struct plate* plate) {
  dyn_pset_block(state, plate->width, &plate->first_row, &plate->rows);
  plate->now = new_rows(plate);
  plate->next = new_rows(plate);
}

/* One function serves as all four callbacks. */
static int move_rows(dyn_pset_state_t* state) {
  struct plate* plate = state->user_pointer;
  double* old = plate->now;
  free(plate->next);
  take_block(state, plate);
  MPI_Bcast(&plate->sweeps_done, 1, MPI_INT, 0, state->mpicomm);
  MPI_Datatype row;
  MPI_Type_contiguous(plate->width, MPI_DOUBLE, &row);
  MPI_Type_commit(&row);
  const int code = dyn_pset_redistribute(state, old != NULL ? old + plate->width : NULL,
                                         plate->now + plate->width, plate->width, row);
  MPI_Type_free(&row);
  free(old);
  return code;
}

static void exchange_edges(const dyn_pset_state_t* state, struct plate* plate) {
  const int width = plate->width;
  const int above = plate->first_row > 0 ? state->mpirank - 1 : MPI_PROC_NULL;
  const int below = plate->first_row + plate->rows < width ? state->mpirank + 1 : MPI_PROC_NULL;
  double *top = plate->now, *bottom = plate->now + (plate->rows + 1) * width;
  MPI_Sendrecv(top + width, width, MPI_DOUBLE, above, 0, bottom, width, MPI_DOUBLE, below, 0, state->mpicomm,
               MPI_STATUS_IGNORE);
  MPI_Sendrecv(bottom - width, width, MPI_DOUBLE, below, 0, top, width, MPI_DOUBLE, above, 0, state->mpicomm,
               MPI_STATUS_IGNORE);
  for (int column = 0; above == MPI_PROC_NULL && column < width; ++column) top[column] = 100;
}

static void sweep(const dyn_pset_state_t* state, struct plate* plate) {
  const int width = plate->width;
  if (plate->rows > 0) exchange_edges(state, plate);
  for (MPI_Count row = 1; row <= plate->rows; ++row) {
    const double* from = plate->now + row * width;
    double* to = plate->next + row * width;
    for (int at = 1; at < width - 1; ++at)
      to[at] = (from[at - width] + from[at + width] + from[at - 1] + from[at + 1]) / 4;
  }
  double* swept = plate->next;
  plate->next = plate->now;
  plate->now = swept;
  plate->sweeps_done += 1;
}

/* A sum of whole numbers, which unlike one of doubles is the same in any order. */
static uint64_t checksum(const dyn_pset_state_t* state, const struct plate* plate) {
  uint64_t sum = 0;
  for (MPI_Count cell = 0; cell < plate->rows * plate->width; ++cell) {
    uint64_t bits;
    memcpy(&bits, &plate->now[plate->width + cell], sizeof bits);
    sum += bits * (2 * (uint64_t)(plate->first_row * plate->width + cell) + 1);
  }
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, state->mpicomm);
  return sum;
}

static int argument(int argc, char** argv, int index, int usual) {
  if (index >= argc) return usual;
  char* end = NULL;
  const long value = strtol(argv[index], &end, 10);
  if (argc <= 4 && *end == '\0' && value >= 1 && value <= 1000000000) return (int)value;
  fprintf(stderr, "usage: colltool-heat [WIDTH [SWEEPS [SWEEPS_BETWEEN_ADAPTS]]], all positive numbers\n");
  exit(2);
}

/* Gives true if this process was removed before the end. */
static bool solve(dyn_pset_state_t* state, struct plate* plate, int sweeps, int between_adapts) {
  if (!state->is_dynamic) take_block(state, plate);
  int terminate = 0, reconfigured = 0;
  while (!terminate && plate->sweeps_done < sweeps) {
    sweep(state, plate);
    if (plate->sweeps_done % between_adapts != 0 || plate->sweeps_done == sweeps) continue;
    if (dyn_pset_adapt(state, &terminate, &reconfigured) != MPI_SUCCESS) MPI_Abort(state->mpicomm, 1);
    if (reconfigured && state->mpirank == 0)
      printf("sweep %d: size %d\n", plate->sweeps_done, state->mpisize);
    fflush(stdout);
  }
  if (!terminate) {
    const uint64_t sum = checksum(state, plate);
    if (state->mpirank == 0) printf("checksum %016" PRIx64 "\n", sum);
  }
  return terminate;
}

int main(int argc, char** argv) {
  const int width = argument(argc, argv, 1, 256), sweeps = argument(argc, argv, 2, 200);
  const int between_adapts = argument(argc, argv, 3, 20);
  /* A process that has been removed returns to the pool, and may join again. */
  for (bool is_removed = true; is_removed;) {
    struct plate plate = {.width = width};
    dyn_pset_state_t* state =
        dyn_pset_init("mpi://WORLD", &plate, MPI_INFO_NULL, move_rows, move_rows, move_rows, move_rows);
    is_removed = state != NULL && solve(state, &plate, sweeps, between_adapts);
    free(plate.now);
    free(plate.next);
    if (state != NULL && dyn_pset_finalize(&state, NULL) != MPI_SUCCESS) return 1;
  }
  return 0;
}
