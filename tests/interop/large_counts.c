/* Calls the large-count functions as a program that probes for them does, on three ranks. It checks results
 * itself, and rank 0 prints "passed". The MPI must lack those functions. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <malloc.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__))
/* Every argument must have its exact type. */
#define CALL(name, ...) ((int (*)(const void*, ...))dlsym(RTLD_DEFAULT, "MPI_" #name "_c"))(__VA_ARGS__)
#define WORLD MPI_COMM_WORLD

enum { ranks = 3 };
static const MPI_Count one = 1, huge = (MPI_Count)1 << 32 | 1, ones[] = {1, 1, 1};
static const MPI_Aint reversed[] = {2, 1, 0};
static void* const unreadable = (void*)16;
static int rank, handled_errors;

static void fail(int line) {
  fprintf(stderr, "rank %d fails at line %d\n", rank, line);
  exit(1);
}

static void wait_for(MPI_Request* request) { CHECK(MPI_Wait(request, MPI_STATUS_IGNORE) == MPI_SUCCESS); }

static void plain_counts(void) {
  int sum = 0, from_left = -1;
  CALL(Allreduce, &rank, &sum, one, MPI_INT, MPI_SUM, WORLD);
  CHECK(sum == 3);
  MPI_Request request;
  sum = rank;
  CALL(Ibcast, &sum, one, MPI_INT, 2, WORLD, &request);
  wait_for(&request);
  CHECK(sum == 2);
  MPI_Status status;
  const int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
  CALL(Sendrecv, &rank, one, MPI_INT, right, 5, &from_left, one, MPI_INT, left, 5, WORLD, &status);
  CHECK(from_left == left && status.MPI_TAG == 5);
}

static void arguments_that_are_not_read(void) {
  int all[ranks] = {-1, rank, -1}, own = -1;
  if (rank == 1) {
    CALL(Gatherv, MPI_IN_PLACE, huge, MPI_INT, all, ones, reversed, MPI_INT, 1, WORLD);
    CHECK(all[0] == 2 && all[1] == 1 && all[2] == 0);
    CALL(Scatterv, all, ones, reversed, MPI_INT, MPI_IN_PLACE, huge, MPI_INT, 1, WORLD);
  } else {
    CALL(Gatherv, &rank, one, MPI_INT, NULL, unreadable, unreadable, MPI_INT, 1, WORLD);
    CALL(Scatterv, NULL, unreadable, unreadable, MPI_INT, &own, one, MPI_INT, 1, WORLD);
    CHECK(own == rank);
  }
  CALL(Gather, &rank, one, MPI_INT, all, rank == 0 ? one : huge, MPI_INT, 0, WORLD);
  CHECK(rank != 0 || all[2] == 2);
  for (int block = 0; block < ranks; ++block) all[block] = 10 * rank + block;
  CALL(Alltoallv, MPI_IN_PLACE, unreadable, unreadable, MPI_INT, all, ones, reversed, MPI_INT, WORLD);
  for (int peer = 0; peer < ranks; ++peer) CHECK(all[2 - peer] == 10 * peer + 2 - rank);
}

/* Ranks 0 and 1 face rank 2. Each array of counts ends in a value that would be refused if it were read. */
static void between_groups(void) {
  MPI_Comm group, both;
  MPI_Comm_split(WORLD, rank == 2, 0, &group);
  MPI_Intercomm_create(group, 0, WORLD, rank == 2 ? 0 : 2, 0, &both);
  const MPI_Count one_block[] = {1, huge}, two_blocks[] = {1, 1, huge}, whole[] = {2, huge};
  int all[2] = {-1, -1};
  CALL(Allgatherv, &rank, one, MPI_INT, all, rank == 2 ? two_blocks : one_block,
       reversed + (rank == 2 ? 1 : 2), MPI_INT, both);
  CHECK(rank == 2 ? all[0] == 1 && all[1] == 0 : all[0] == 2);
  all[0] = -1;
  const int root = rank == 0 ? MPI_ROOT : rank == 1 ? MPI_PROC_NULL : 0;
  CALL(Gatherv, &rank, rank == 2 ? one : huge, MPI_INT, all, rank == 0 ? one_block : unreadable,
       rank == 0 ? reversed + 2 : unreadable, MPI_INT, root, both);
  CHECK(all[0] == (rank == 0 ? 2 : -1));
  const int given[] = {rank, rank};
  CALL(Reduce_scatter, given, all, rank == 2 ? whole : two_blocks, MPI_INT, MPI_SUM, both);
  CHECK(all[0] == (rank == 2 ? 1 : 2));
  MPI_Comm_free(&both);
  MPI_Comm_free(&group);
}

static void several_at_once(void) {
  enum { open = 4 };
  MPI_Request requests[open];
  MPI_Aint places[open][ranks];
  int all[open][ranks];
  for (int call = 0; call < open; ++call) {
    for (int peer = 0; peer < ranks; ++peer) places[call][peer] = (peer + call) % ranks;
    CALL(Iallgatherv, &rank, one, MPI_INT, all[call], ones, places[call], MPI_INT, WORLD, &requests[call]);
  }
  for (int call = 0; call < open; ++call) {
    wait_for(&requests[call]);
    for (int peer = 0; peer < ranks; ++peer) CHECK(all[call][places[call][peer]] == peer);
  }
}

static long bytes_after(int calls) {
  for (int call = 0; call < calls; ++call) {
    int got;
    MPI_Request request;
    CALL(Iallgatherv, &rank, one, MPI_INT, &got, ones, reversed + 2, MPI_INT, MPI_COMM_SELF, &request);
    wait_for(&request);
  }
  return (long)mallinfo2().uordblks;
}

static void count_error(MPI_Comm* comm, int* code, ...) {
  int class = 0;
  MPI_Error_class(*code, &class);
  handled_errors += *comm == WORLD && class == MPI_ERR_COUNT;
}

static void counts_beyond_an_int(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(count_error, &handler);
  MPI_Comm_set_errhandler(WORLD, handler);
  MPI_Errhandler_free(&handler);
  int all[ranks];
  const MPI_Aint far[] = {0, 1, huge};
  CHECK(CALL(Bcast, all, huge, MPI_INT, 0, WORLD) == MPI_ERR_COUNT);
  CHECK(CALL(Allgatherv, &rank, one, MPI_INT, all, ones, far, MPI_INT, WORLD) == MPI_ERR_COUNT);
  CHECK(CALL(Send, all, huge, MPI_INT, 0, 0, WORLD) == MPI_ERR_COUNT);
  CHECK(handled_errors == 3);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  plain_counts();
  arguments_that_are_not_read();
  between_groups();
  several_at_once();
  const long before = bytes_after(100);
  CHECK(bytes_after(5000) - before < 5000);
  counts_beyond_an_int();
  MPI_Barrier(WORLD);
  if (rank == 0) puts("passed");
  return MPI_Finalize();
}
