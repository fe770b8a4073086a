/* Times MPI collectives as programs make them, with nothing but MPI, for compare.py. Every result is checked.
 * A size is in bytes, but for `late`, where it is the delay in microseconds. */
#include "cells.h"

enum { in_flight = 8, columns = 16 };

typedef struct Cell Cell;
typedef struct {
  const char* name;
  void (*call)(Cell*);
  double (*wanted)(long index); /* in recv, less the call's serial number for each addend */
  int is_sum;
} Habit;

struct Cell {
  const Habit* habit;
  long size;
  int count; /* doubles in a block */
  long sent, received;
  double *send, *recv;
  int* numbers; /* for alltoallv: counts sent, counts received, and zeros */
  MPI_Comm ring;
  MPI_Op add;
  MPI_Datatype column_block;
  MPI_Request persistent;
};

static int after(int steps) { return (world.rank + world.ranks + steps) % world.ranks; }
static double element(int rank, long index) { return 5.0 * rank + index % 1000; }

static void add(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  const double* operands = left;
  double* results = right;
  for (int i = *count - 1; i >= 0; --i) results[i] += operands[i];
}

static void sum_on(Cell* c, MPI_Op op, MPI_Comm comm) {
  MPI_Allreduce(c->send, c->recv, c->count, MPI_DOUBLE, op, comm);
}
static void sum(Cell* c) { sum_on(c, MPI_SUM, MPI_COMM_WORLD); }
static void user_op(Cell* c) { sum_on(c, c->add, MPI_COMM_WORLD); }

static void user_op_nonblocking(Cell* c) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(c->send, c->recv, c->count, MPI_DOUBLE, c->add, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void new_communicator(Cell* c) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
  sum_on(c, MPI_SUM, comm);
  MPI_Comm_free(&comm);
}

static void persistent(Cell* c) {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
  if (c->persistent == MPI_REQUEST_NULL)
    MPI_Allreduce_init(c->send, c->recv, c->count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &c->persistent);
#endif
  require(c->persistent != MPI_REQUEST_NULL,
          "this MPI has no MPI_Allreduce_init; leave `persistent` out of --calls");
  MPI_Start(&c->persistent);
  MPI_Wait(&c->persistent, MPI_STATUS_IGNORE);
}

static void many_in_flight(Cell* c) {
  MPI_Request requests[in_flight];
  MPI_Status statuses[in_flight];
  for (long i = 0; i < in_flight; ++i)
    MPI_Iallreduce(c->send + i * c->count, c->recv + i * c->count, c->count, MPI_DOUBLE, MPI_SUM,
                   MPI_COMM_WORLD, &requests[i]);
  MPI_Waitall(in_flight, requests, statuses);
}

/* Both buffers are matrices, with `columns` columns for each rank. */
static void transpose(Cell* c) {
  MPI_Alltoall(c->send, 1, c->column_block, c->recv, 1, c->column_block, MPI_COMM_WORLD);
}

static void sparse(Cell* c) {
  const int* zeros = c->numbers + 2 * world.ranks;
  MPI_Alltoallv(c->send, c->numbers, zeros, MPI_DOUBLE, c->recv, c->numbers + world.ranks, zeros, MPI_DOUBLE,
                MPI_COMM_WORLD);
}

/* On a directed ring, since libraries differ on repeated neighbors. */
static void halo(Cell* c) {
  MPI_Neighbor_alltoall(c->send, c->count, MPI_DOUBLE, c->recv, c->count, MPI_DOUBLE, c->ring);
}

static double summed(long index) {
  return world.ranks * (element(0, index) + element(world.ranks - 1, index)) / 2;
}
static double shifted(long index) { return element(after(-1), index); }
static double transposed(long index) {
  const int source = (int)(index / columns % world.ranks);
  return element(source, index + (long)(world.rank - source) * columns);
}

static const Habit habits[] = {{"late", sum, summed, 1},
                               {"cold", sum, summed, 1},
                               {"user_op", user_op, summed, 1},
                               {"user_op_nonblocking", user_op_nonblocking, summed, 1},
                               {"new_communicator", new_communicator, summed, 1},
                               {"persistent", persistent, summed, 1},
                               {"many_in_flight", many_in_flight, summed, 1},
                               {"transpose", transpose, transposed, 0},
                               {"sparse", sparse, shifted, 0},
                               {"halo", halo, shifted, 0}};

static int is(const Cell* c, const char* name) { return strcmp(c->habit->name, name) == 0; }

static double sample(void* cell, int serial) {
  Cell* c = cell;
  for (long i = 0; i < c->sent; ++i) c->send[i] = serial + element(world.rank, i);
  const int is_late = is(c, "late"), comes_last = world.rank == serial % world.ranks;
  start_together();
  for (const double until = now() + c->size * 1e-6; is_late && comes_last && now() < until;) {
  }
  const double start = now();
  c->habit->call(c);
  const double end = now();
  const double last_start = largest_of_all(start);
  for (long i = 0; i < c->received; ++i) {
    require(c->recv[i] == c->habit->wanted(i) + serial * (c->habit->is_sum ? world.ranks : 1),
            "a collective gave a wrong result");
  }
  return end - (is_late ? last_start : start);
}

static double time_cell(const char* name, long size, double seconds) {
  Cell c = {.size = size, .persistent = MPI_REQUEST_NULL};
  for (size_t i = 0; i < sizeof habits / sizeof *habits; ++i) {
    if (strcmp(habits[i].name, name) == 0) c.habit = &habits[i];
  }
  require(c.habit != NULL, "a cell names an unknown habit");
  require(!is(&c, "transpose") || size % (8 * columns) == 0, "a transpose takes a multiple of 128 bytes");
  c.count = is(&c, "late") || is(&c, "cold") ? 1 : (int)(size / 8);
  c.received = (long)c.count * (is(&c, "transpose") ? world.ranks : is(&c, "many_in_flight") ? in_flight : 1);
  c.sent = is(&c, "cold") ? size / 8 + 1 : c.received; /* Writing that much empties the caches. */
  c.send = calloc(c.sent + 1, sizeof *c.send);
  c.recv = calloc(c.received + 1, sizeof *c.recv);
  c.numbers = calloc(3 * (size_t)world.ranks, sizeof *c.numbers);
  require(c.send != NULL && c.recv != NULL && c.numbers != NULL, "out of memory");
  const int source = after(-1), target = after(1), weight = 1;
  c.numbers[target] = c.numbers[world.ranks + source] = c.count;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &source, &weight, 1, &target, &weight, MPI_INFO_NULL, 0,
                                 &c.ring);
  MPI_Op_create(add, 1, &c.add);
  MPI_Datatype rows = MPI_DATATYPE_NULL;
  MPI_Type_vector(c.count / columns, columns, columns * world.ranks, MPI_DOUBLE, &rows);
  MPI_Type_create_resized(rows, 0, columns * sizeof(double), &c.column_block);
  MPI_Type_commit(&c.column_block);

  const double time = median_of_slowest(sample, &c, seconds);
  if (c.persistent != MPI_REQUEST_NULL) MPI_Request_free(&c.persistent);
  MPI_Type_free(&c.column_block);
  MPI_Type_free(&rows);
  MPI_Op_free(&c.add);
  MPI_Comm_free(&c.ring);
  free(c.numbers);
  free(c.recv);
  free(c.send);
  return time;
}

int main(int argc, char** argv) { return run_cells(argc, argv, time_cell); }
