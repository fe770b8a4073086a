/* Times MPI collectives in a tight loop, with nothing but MPI, for compare.py. Each call gets new data,
 * starts on all ranks together, and has its result checked. */
#include "cells.h"

typedef enum {
  barrier,
  bcast,
  reduce,
  allreduce,
  gather,
  scatter,
  allgather,
  alltoall,
  reduce_scatter_block
} Kind;
static const char* const kind_names[] = {"barrier", "bcast",     "reduce",   "allreduce",           "gather",
                                         "scatter", "allgather", "alltoall", "reduce_scatter_block"};
enum { kind_count = sizeof kind_names / sizeof *kind_names };

typedef struct {
  Kind kind;
  int is_nonblocking;
  int count; /* doubles in a block */
  double *send, *recv;
} Cell;

static void call(const Cell* c) {
  const MPI_Datatype type = MPI_DOUBLE;
  const int n = c->count;
  MPI_Request request = MPI_REQUEST_NULL;
#define EITHER(blocking, nonblocking, ...) \
  (c->is_nonblocking ? nonblocking(__VA_ARGS__, &request) : blocking(__VA_ARGS__))
  const MPI_Comm all = MPI_COMM_WORLD;
  switch (c->kind) {
    case barrier: EITHER(MPI_Barrier, MPI_Ibarrier, all); break;
    case bcast: EITHER(MPI_Bcast, MPI_Ibcast, world.rank == 0 ? c->send : c->recv, n, type, 0, all); break;
    case reduce: EITHER(MPI_Reduce, MPI_Ireduce, c->send, c->recv, n, type, MPI_SUM, 0, all); break;
    case allreduce: EITHER(MPI_Allreduce, MPI_Iallreduce, c->send, c->recv, n, type, MPI_SUM, all); break;
    case gather: EITHER(MPI_Gather, MPI_Igather, c->send, n, type, c->recv, n, type, 0, all); break;
    case scatter: EITHER(MPI_Scatter, MPI_Iscatter, c->send, n, type, c->recv, n, type, 0, all); break;
    case allgather: EITHER(MPI_Allgather, MPI_Iallgather, c->send, n, type, c->recv, n, type, all); break;
    case alltoall: EITHER(MPI_Alltoall, MPI_Ialltoall, c->send, n, type, c->recv, n, type, all); break;
    case reduce_scatter_block:
      EITHER(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, c->send, c->recv, n, type, MPI_SUM, all);
  }
  if (c->is_nonblocking) MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int sends_a_block_to_each(Kind kind) {
  return kind == scatter || kind == alltoall || kind == reduce_scatter_block;
}

/* Element i of rank r's data in call number `serial` is serial + 3r + i. */
static void write_data(const Cell* c, int serial) {
  if (world.rank != 0 && (c->kind == bcast || c->kind == scatter)) return;
  const int count = c->count * (sends_a_block_to_each(c->kind) ? world.ranks : 1);
  for (int i = 0; i < count; ++i) c->send[i] = serial + 3 * world.rank + i;
}

static int result_is_right(const Cell* c, int serial) {
  const Kind kind = c->kind;
  if (world.rank == 0 ? kind == bcast : kind == reduce || kind == gather) return 1;
  const int is_sum = kind == reduce || kind == allreduce || kind == reduce_scatter_block;
  const int blocks = kind == gather || kind == allgather || kind == alltoall ? world.ranks : 1;
  const double first = serial + (sends_a_block_to_each(kind) ? world.rank * c->count : 0);
  int wrong = 0;
  for (int block = 0; block < blocks; ++block) {
    for (int i = 0; i < c->count; ++i) {
      const double wanted =
          is_sum ? world.ranks * (first + i + 1.5 * (world.ranks - 1)) : first + i + 3 * block;
      wrong |= c->recv[block * c->count + i] != wanted;
    }
  }
  return !wrong;
}

static double sample(void* cell, int serial) {
  write_data(cell, serial);
  start_together();
  const double start = now();
  call(cell);
  const double seconds = now() - start;
  largest_of_all(0); /* so that no rank's check competes with another's call */
  require(result_is_right(cell, serial), "a collective gave a wrong result");
  return seconds;
}

static double time_cell(const char* name, long bytes, double seconds) {
  Cell cell = {.is_nonblocking = name[0] == 'i', .count = (int)(bytes / 8)};
  while ((int)cell.kind < kind_count && strcmp(kind_names[cell.kind], name + cell.is_nonblocking) != 0)
    ++cell.kind;
  require((int)cell.kind < kind_count, "a cell names an unknown call");
  const size_t room = (bytes * world.ranks / 4096 + 1) * 4096;
  cell.send = aligned_alloc(4096, room);
  cell.recv = aligned_alloc(4096, room);
  require(cell.send != NULL && cell.recv != NULL, "out of memory");
  const double time = median_of_slowest(sample, &cell, seconds);
  free(cell.send);
  free(cell.recv);
  return time;
}

int main(int argc, char** argv) { return run_cells(argc, argv, time_cell); }
