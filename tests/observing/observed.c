/* Small programs for the report and for learning: observed NAME [ARGUMENT]. Each checks its results. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

static int rank, ranks;
static const char* argument = "";

static int calls(void) { return (int)strtol(argument, NULL, 10); }

static void require(int holds) {
  if (holds) return;
  fprintf(stderr, "a wrong result on rank %d\n", rank);
  exit(3);
}

static int sum_over(MPI_Comm comm, int value) {
  int sum = 0;
  MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, comm); /* site: sum */
  require(sum == value * ranks);
  return sum;
}

static void late(void) {
  for (int call = 0; call < calls(); ++call) {
    MPI_Request request;
    if (rank == 1) usleep(2000);
    sum_over(MPI_COMM_WORLD, call);
    if (rank == 1) usleep(1000);
    MPI_Ibarrier(MPI_COMM_WORLD, &request); /* site: barrier */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
}

static void assorted(void) {
  enum { block = 1000 };
  static char sent[2 * block], received[2 * block];
  const int send_counts[] = {rank == 1 ? block : 1, 1}, recv_counts[] = {1, rank == 0 ? block : 1},
            places[] = {0, block};
  MPI_Alltoallv(sent, send_counts, places, MPI_CHAR, received, recv_counts, places, MPI_CHAR, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_SELF);
  MPI_Datatype pair;
  MPI_Type_contiguous(2, MPI_INT, &pair);
  MPI_Type_commit(&pair);
  MPI_Type_set_name(pair, "pair");
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Allreduce(sent, received, 1, pair, MPI_MAX, MPI_COMM_WORLD);
  MPI_Type_free(&pair);
  double real = 1;
  MPI_Allreduce(MPI_IN_PLACE, &real, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  sum_over(MPI_COMM_WORLD, 1);
  for (int made = 0; made < 3; ++made) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
  }
}

static void write_file_after(unsigned microseconds) {
  static double data[512];
  MPI_File file;
  require(MPI_File_open(MPI_COMM_WORLD, argument, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file) ==
          MPI_SUCCESS);
  for (; rank == 1 && microseconds > 0; microseconds -= 100000) usleep(100000);
  require(MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof data, data, 512, MPI_DOUBLE,
                                MPI_STATUS_IGNORE) == MPI_SUCCESS);
  MPI_File_close(&file);
}
static void late_to_file(void) { write_file_after(300000); }
static void absent_from_file(void) { write_file_after(60000000); }

static void aborted(void) {
  for (int call = 0; call < 7; ++call) sum_over(MPI_COMM_WORLD, call);
  if (rank == 1) MPI_Abort(MPI_COMM_WORLD, 5);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void repeat(void) {
  unsigned seed = 1;
  for (int call = 0; call < calls(); ++call) {
    if (rand_r(&seed) % 8 == rank) usleep(100);
    sum_over(MPI_COMM_WORLD, call);
  }
}

/* The argument is the call in which the last rank alone gives a bad count. */
static void one_mistake(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  for (int call = 0; call < 400; ++call) {
    int values[64] = {rank == 0 ? call : -1};
    const int is_bad = call == calls() && rank == ranks - 1;
    const int code = MPI_Bcast(values, is_bad ? -1 : 64, MPI_INT, 0, MPI_COMM_WORLD);
    require(is_bad ? code != MPI_SUCCESS : code == MPI_SUCCESS && values[0] == call);
  }
}

static void persistent_sum(void) {
  double term = 1, total = 0;
  MPI_Request request;
  MPI_Allreduce_init(&term, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  MPI_Start(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  require(total == ranks);
}

/* A program's own definition also serves colltool. */
static long clock_lead;
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec* time) {
  const int code = (int)syscall(SYS_clock_gettime, clock, time);
  if (clock == CLOCK_MONOTONIC) time->tv_sec += clock_lead;
  return code;
}

static void clocks_apart(void) {
  clock_lead = rank;
  for (int call = 0; call < 200; ++call) MPI_Bcast(&call, 1, MPI_INT, call % ranks, MPI_COMM_WORLD);
}

/* Each thread has its communicator, and the ranks wait for their requests in different orders. */
static void* mix_forms(void* its_comm) {
  MPI_Comm comm = *(MPI_Comm*)its_comm;
  int in[300], out[300], message = 0, term = 0, total = 0;
  MPI_Request requests[3];
  MPI_Allreduce_init(&term, &total, 1, MPI_INT, MPI_MAX, comm, MPI_INFO_NULL, &requests[2]);
  for (int call = 0; call < calls(); ++call) {
    const int count = 257 + call % 40;
    for (int at = 0; at < count; ++at) in[at] = call + at;
    message = rank == call % ranks ? call : -1;
    term = call + rank;
    MPI_Iallreduce(in, out, count, MPI_INT, MPI_SUM, comm, &requests[0]);
    MPI_Ibcast(&message, 1, MPI_INT, call % ranks, comm, &requests[1]);
    MPI_Start(&requests[2]);
    if (call % 2 == 0) sum_over(comm, call);
    for (int turn = 0; turn < 3; ++turn) MPI_Wait(&requests[(turn + rank + call) % 3], MPI_STATUS_IGNORE);
    require(out[count - 1] == in[count - 1] * ranks && message == call && total == call + ranks - 1);
  }
  MPI_Request_free(&requests[2]);
  return NULL;
}

static void threads(void) {
  MPI_Comm comms[2];
  pthread_t other;
  for (int at = 0; at < 2; ++at) MPI_Comm_dup(MPI_COMM_WORLD, &comms[at]);
  pthread_create(&other, NULL, mix_forms, &comms[1]);
  mix_forms(&comms[0]);
  pthread_join(other, NULL);
  for (int at = 0; at < 2; ++at) MPI_Comm_free(&comms[at]);
}

/* Rank 0 has started all its calls before any other rank starts one. */
static void far_ahead(void) {
  enum { count = 400 };
  int values[count];
  MPI_Request requests[count];
  if (rank != 0) MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int call = 0; call < count; ++call) {
    values[call] = call;
    MPI_Iallreduce(MPI_IN_PLACE, &values[call], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[call]);
  }
  for (int peer = 1; rank == 0 && peer < ranks; ++peer) MPI_Send(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD);
  for (int call = 0; call < count; ++call) {
    MPI_Wait(&requests[call], MPI_STATUS_IGNORE);
    require(values[call] == call * ranks);
  }
}

int main(int argc, char** argv) {
#define PROGRAM(name) \
  { #name, name }
  static const struct {
    const char* name;
    void (*run)(void);
  } programs[] = {
      PROGRAM(late),        PROGRAM(assorted),       PROGRAM(late_to_file), PROGRAM(absent_from_file),
      PROGRAM(aborted),     PROGRAM(repeat),         PROGRAM(threads),      PROGRAM(far_ahead),
      PROGRAM(one_mistake), PROGRAM(persistent_sum), PROGRAM(clocks_apart)};
  int provided = 0;
  if (argc > 2) argument = argv[2];
  MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (size_t at = 0; at < sizeof programs / sizeof *programs; ++at) {
    if (strcmp(argv[1], programs[at].name) != 0) continue;
    programs[at].run();
    if (rank == 0) puts("done");
  }
  return MPI_Finalize();
}
