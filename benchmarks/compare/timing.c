/* Times MPI collectives, with nothing but MPI, for compare.py.
 *
 *   timing SECONDS_A_CELL CALL:BYTES...
 *
 * Each call gets new data, starts on all ranks together, and has its result checked. For each cell it prints
 * the call, the bytes, the median microseconds of the slowest rank, and the nanoseconds of a cache-line hop
 * before and after. */
#include "probe.h"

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
enum {
  kind_count = sizeof kind_names / sizeof *kind_names,
  most_calls = 2000,
  fewest_calls = 5,
  warm_calls = 3
};

typedef struct {
  Kind kind;
  int is_nonblocking;
  int count; /* doubles in a block */
  double *send, *recv;
} Cell;

static World world;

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

static double time_cell(const Cell* cell, double seconds) {
  static double times[warm_calls + most_calls];
  const double begin = now();
  int calls = 0;
  for (double spent = 0; calls < warm_calls + (spent < seconds ? most_calls : fewest_calls); ++calls) {
    write_data(cell, calls);
    start_together();
    const double start = now();
    call(cell);
    const double end = now();
    times[calls] = end - start;
    spent = largest_of_all(end - begin);
    require(result_is_right(cell, calls), "a collective gave a wrong result");
  }
  PMPI_Allreduce(MPI_IN_PLACE, times, calls, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return median_of(times + warm_calls, calls - warm_calls);
}

static void measure(const char* word, double seconds) {
  char name[32];
  long bytes = 0;
  require(sscanf(word, "%31[a-z_]:%ld", name, &bytes) == 2 && bytes >= 0 && bytes % 8 == 0 &&
              bytes <= (1L << 31) / world.ranks,
          "a cell is CALL:BYTES, with a multiple of 8 bytes, and at most 2 GiB over all ranks");
  Cell cell = {.is_nonblocking = name[0] == 'i', .count = (int)(bytes / 8)};
  while ((int)cell.kind < kind_count && strcmp(kind_names[cell.kind], name + cell.is_nonblocking) != 0)
    ++cell.kind;
  require((int)cell.kind < kind_count, "a cell names an unknown call");
  const size_t room = (bytes * world.ranks / 4096 + 1) * 4096;
  cell.send = aligned_alloc(4096, room);
  cell.recv = aligned_alloc(4096, room);
  require(cell.send != NULL && cell.recv != NULL, "out of memory");
  const double hop_before = hop_seconds(&world);
  const double time = time_cell(&cell, seconds);
  const double hop_after = hop_seconds(&world);
  if (world.rank == 0)
    printf("cell %s %ld %.4f %.1f %.1f\n", name, bytes, time * 1e6, hop_before * 1e9, hop_after * 1e9);
  free(cell.send);
  free(cell.recv);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  world = join_world();
  require(argc > 2 && atof(argv[1]) > 0, "usage: timing SECONDS_A_CELL CALL:BYTES...");
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(version, &length);
  if (world.rank == 0) printf("version %.*s\n", (int)strcspn(version, ",\n"), version);
  for (int i = 2; i < argc; ++i) measure(argv[i], atof(argv[1]));
  return MPI_Finalize();
}
