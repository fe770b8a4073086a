/* Collectives in which the last rank makes the mistake that the first argument names. With a second,
 * nonblocking ones come first. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { most_ranks = 4, length = 3000 };
static int rank, ranks;

static void tell(const char* mistake, int code, int expected_class) {
  int error_class = MPI_SUCCESS;
  MPI_Error_class(code, &error_class);
  printf("%s %s\n", mistake, error_class == expected_class ? "as expected" : "NOT AS EXPECTED");
}

static void disagree(int wrong) {
  const MPI_Comm world = MPI_COMM_WORLD;
  int in[2 * most_ranks] = {0}, out[2 * most_ranks];
  int ones[] = {1, 1, 1, 1}, sent[] = {1 + wrong, 1, 1, 1}, places[] = {0, 2, 4, 6};
  tell("kind", wrong ? MPI_Barrier(world) : MPI_Bcast(in, 1, MPI_INT, 0, world), MPI_ERR_OTHER);
  tell("root", MPI_Bcast(in, 1, MPI_INT, wrong, world), MPI_ERR_ROOT);
  tell("op", MPI_Allreduce(in, out, 1, MPI_INT, wrong ? MPI_MAX : MPI_SUM, world), MPI_ERR_OP);
  tell("size", MPI_Allreduce(in, out, 1 + wrong, MPI_INT, MPI_SUM, world), MPI_ERR_COUNT);
  tell("type", MPI_Allreduce(in, out, 1, wrong ? MPI_FLOAT : MPI_INT, MPI_SUM, world), MPI_ERR_TYPE);
  tell("pair", MPI_Alltoallv(in, sent, places, MPI_INT, out, ones, places, MPI_INT, world), MPI_ERR_COUNT);
}

static void agree(void) {
  const MPI_Comm world = MPI_COMM_WORLD;
  static double in[most_ranks * length], out[most_ranks * length];
  int counts[] = {length, 0, 7, 1}, places[] = {length, 0, 0, 100};
  for (int i = 0; i < most_ranks * length; ++i)
    in[i] = (rank + i) % 3 == 0 ? 1e16 : (rank + i) % 3 == 1 ? 1.25 : -1e16;
  tell("allreduce", MPI_Allreduce(in, out, length, MPI_DOUBLE, MPI_SUM, world), MPI_SUCCESS);
  tell("reduce", MPI_Reduce(rank == 1 ? MPI_IN_PLACE : in, out, 200, MPI_DOUBLE, MPI_MAX, 1, world),
       MPI_SUCCESS);
  tell("reduce_scatter", MPI_Reduce_scatter(in, out, counts, MPI_DOUBLE, MPI_SUM, world), MPI_SUCCESS);
  tell("exscan", MPI_Exscan(in, out, length, MPI_DOUBLE, MPI_SUM, world), MPI_SUCCESS);
  tell("gatherv", MPI_Gatherv(in, counts[rank], MPI_DOUBLE, out, counts, places, MPI_DOUBLE, 1, world),
       MPI_SUCCESS);
  tell("scatterv", MPI_Scatterv(in, counts, places, MPI_DOUBLE, out, counts[rank], MPI_DOUBLE, 0, world),
       MPI_SUCCESS);
  tell("allgatherv", MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, out, counts, places, MPI_DOUBLE, world),
       MPI_SUCCESS);
  tell("alltoall", MPI_Alltoall(in, length, MPI_DOUBLE, out, length, MPI_DOUBLE, world), MPI_SUCCESS);
  tell("barrier", MPI_Barrier(world), MPI_SUCCESS);
}

/* Ranks use two communicators in different orders, and rank 1 must finish while rank 0 is busy elsewhere. */
static void agree_without_blocking(const MPI_Comm comms[2], int is_one_absent) {
  MPI_Request requests[2];
  MPI_Status statuses[2];
  double in[2] = {rank + 0.1, 1e16}, out[2];
  for (int turn = 0; turn < 2; ++turn) {
    const int index = (rank + turn) % 2;
    MPI_Iallreduce(&in[index], &out[index], 1, MPI_DOUBLE, index == 0 ? MPI_SUM : MPI_MAX, comms[index],
                   &requests[index]);
  }
  if (rank == 0 && !is_one_absent) MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  tell("iallreduce", MPI_Waitall(2, requests, statuses), MPI_SUCCESS);
  if (rank == 1) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void disagree_without_blocking(const char* mistake, int wrong) {
  MPI_Request request = MPI_REQUEST_NULL;
  int value = 0;
  if (wrong && strcmp(mistake, "form") == 0) {
    MPI_Bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD);
  } else {
    MPI_Ibcast(&value, 1, MPI_INT, wrong ? 0 : 1, MPI_COMM_WORLD, &request);
  }
  for (int is_done = 0; !is_done;) MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

static void never_return(void* in, void* in_and_out, int* count, MPI_Datatype* type) {
  (void)in, (void)in_and_out, (void)count, (void)type;
  sleep(60);
}

static void get_stuck(void) {
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(never_return, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, op, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm comms[2] = {MPI_COMM_WORLD};
  MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
  if (strcmp(argv[1], "disagree") == 0) disagree(rank == ranks - 1);
  if (strcmp(argv[1], "form") == 0 || strcmp(argv[1], "root") == 0)
    disagree_without_blocking(argv[1], rank == ranks - 1);
  if (strcmp(argv[1], "stuck") == 0) get_stuck();
  const int is_one_absent = strcmp(argv[1], "absent") == 0;
  if (is_one_absent && rank == ranks - 1) sleep(60);
  if (argc > 2) agree_without_blocking(comms, is_one_absent);
  agree();
  MPI_Finalize();
  return 0;
}
