/* Collectives written as schedules. Arguments: a driver's number, and "multiple" for that thread level. */
#include <colltool/colltool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define EXPECT(condition)                                                  \
  if (!(condition)) {                                                      \
    fprintf(stderr, "rank %d, line %d: %s\n", rank, __LINE__, #condition); \
    MPI_Abort(MPI_COMM_WORLD, 1);                                          \
  }

static int rank, ranks, next, previous;
static colltool_driver driver;

static colltool_schedule new_schedule(void) {
  colltool_schedule schedule;
  colltool_schedule_create(MPI_COMM_WORLD, &schedule);
  return schedule;
}

/* Frees the schedule, which the request must outlive. */
static colltool_request verified_request(colltool_schedule schedule) {
  const char* fault = "unset";
  colltool_request request;
  colltool_schedule_verify(schedule, &fault);
  EXPECT(fault == NULL);
  colltool_schedule_init(schedule, &request);
  colltool_schedule_free(&schedule);
  EXPECT(schedule == COLLTOOL_SCHEDULE_NULL);
  return request;
}

static void run(colltool_request request) {
  colltool_start(&request);
  if (driver == COLLTOOL_DRIVER_GREQUEST) {
    MPI_Request traded;
    colltool_request_to_mpi(&request, &traded);
    MPI_Wait(&traded, MPI_STATUS_IGNORE);
  } else {
    colltool_wait(&request);
  }
}

/* One request sums and takes the maximum around a ring, and reads its input afresh at each start. */
static void ring_with_two_operations(void) {
  enum { count = 40000 };
  static int input[count], sum[count], most[count], passing[2][count];
  colltool_schedule schedule = new_schedule();
  colltool_schedule_copy(schedule, input, count, MPI_INT, sum, count, MPI_INT);
  colltool_schedule_copy(schedule, input, count, MPI_INT, most, count, MPI_INT);
  for (int step = 1; step < ranks; ++step) {
    colltool_schedule_send(schedule, step == 1 ? input : passing[(step - 1) % 2], count, MPI_INT, next);
    colltool_schedule_recv(schedule, passing[step % 2], count, MPI_INT, previous);
    colltool_schedule_barrier(schedule);
    colltool_schedule_op(schedule, sum, passing[step % 2], sum, count, MPI_INT, MPI_SUM);
    colltool_schedule_op(schedule, passing[step % 2], most, most, count, MPI_INT, MPI_MAX);
  }
  colltool_request request = verified_request(schedule);
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < count; ++i) input[i] = rank + i + round;
    run(request);
    for (int i = 0; i < count; ++i) {
      EXPECT(sum[i] == ranks * (i + round) + ranks * (ranks - 1) / 2 && most[i] == ranks - 1 + i + round);
    }
  }
  colltool_request_free(&request);
}

/* Columns of one matrix go both ways in one round. The datatype is freed before anything runs. */
static void halo_of_columns(void) {
  int grid[3][4], row[3] = {0};
  MPI_Datatype column;
  MPI_Type_vector(3, 1, 4, MPI_INT, &column);
  MPI_Type_commit(&column);
  colltool_schedule schedule = new_schedule();
  colltool_schedule_recv(schedule, &grid[0][0], 1, column, previous);
  colltool_schedule_send(schedule, &grid[0][2], 1, column, next);
  colltool_schedule_recv(schedule, &grid[0][1], 1, column, MPI_PROC_NULL);
  colltool_schedule_send(schedule, NULL, 0, MPI_INT, rank);
  colltool_schedule_recv(schedule, NULL, 0, column, rank);
  colltool_schedule_barrier(schedule);
  colltool_schedule_copy(schedule, &grid[0][0], 1, column, row, 3, MPI_INT);
  colltool_schedule_barrier(schedule);
  colltool_schedule_copy(schedule, row, 3, MPI_INT, &grid[0][3], 1, column);
  MPI_Type_free(&column);
  colltool_request request = verified_request(schedule);
  for (int i = 0; i < 12; ++i) grid[i / 4][i % 4] = 100 * rank + i;
  run(request);
  for (int i = 0; i < 3; ++i) {
    const int arrived = 100 * previous + 4 * i + 2;
    EXPECT(grid[i][0] == arrived && row[i] == arrived && grid[i][3] == arrived);
    EXPECT(grid[i][1] == 100 * rank + 4 * i + 1 && grid[i][2] == 100 * rank + 4 * i + 2);
  }
  colltool_request_free(&request);
}

static void append_digit(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) ((long*)right)[i] += 10 * ((long*)left)[i];
}

/* A scan along a chain, with a non-commutative operation and a padded pair type. */
static void chain_in_rank_order(void) {
  long digits = rank + 1, before = 0;
  struct {
    double value;
    int index;
  } best[2] = {{-rank, rank}, {rank, rank}}, best_before[2] = {{-1e9, -1}, {-1e9, -1}};
  const int source = rank > 0 ? rank - 1 : MPI_PROC_NULL, target = next > 0 ? next : MPI_PROC_NULL;
  MPI_Op append;
  colltool_op_create(append_digit, 0, &append);
  colltool_schedule schedule = new_schedule();
  colltool_schedule_recv(schedule, &before, 1, MPI_LONG, source);
  colltool_schedule_recv(schedule, best_before, 2, MPI_DOUBLE_INT, source);
  colltool_schedule_barrier(schedule);
  colltool_schedule_op(schedule, &before, &digits, &digits, 1, MPI_LONG, append);
  colltool_schedule_op(schedule, best, best_before, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC);
  colltool_schedule_barrier(schedule);
  colltool_schedule_send(schedule, &digits, 1, MPI_LONG, target);
  colltool_schedule_send(schedule, best, 2, MPI_DOUBLE_INT, target);
  colltool_op_free(&append);
  colltool_request request = verified_request(schedule);
  run(request);
  long expected = 0;
  for (int each = 0; each <= rank; ++each) expected = 10 * expected + each + 1;
  EXPECT(digits == expected && best[0].index == 0 && best[1].index == rank && best[1].value == rank);
  colltool_request_free(&request);
}

/* Two requests have their own messages, whichever starts first. */
static void started_in_any_order(void) {
  int sent[2] = {rank, 100 + rank}, received[2] = {-1, -1};
  colltool_request requests[2];
  for (int i = 0; i < 2; ++i) {
    colltool_schedule schedule = new_schedule();
    colltool_schedule_send(schedule, &sent[i], 1, MPI_INT, next);
    colltool_schedule_recv(schedule, &received[i], 1, MPI_INT, previous);
    requests[i] = verified_request(schedule);
  }
  colltool_start(&requests[rank % 2]);
  colltool_start(&requests[1 - rank % 2]);
  colltool_waitall(2, requests);
  EXPECT(received[0] == previous && received[1] == 100 + previous);
  for (int i = 0; i < 2; ++i) colltool_request_free(&requests[i]);
}

/* Rank 0 answers in its second round while it blocks in MPI_Recv, which only the thread can do for it. */
static void progress_in_the_background(void) {
  int token = rank == 1 ? 7 : 0, answer = 0;
  colltool_schedule schedule = new_schedule();
  colltool_schedule_send(schedule, &token, 1, MPI_INT, rank == 1 ? 0 : MPI_PROC_NULL);
  colltool_schedule_recv(schedule, &answer, 1, MPI_INT, rank < 2 ? 1 - rank : MPI_PROC_NULL);
  colltool_schedule_barrier(schedule);
  colltool_schedule_send(schedule, &answer, 1, MPI_INT, rank == 0 ? 1 : MPI_PROC_NULL);
  colltool_request request = verified_request(schedule);
  if (rank == 1) nanosleep(&(struct timespec){0, 20000000}, NULL);
  colltool_start(&request);
  if (rank == 0) MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  colltool_wait(&request);
  if (rank == 1) MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  EXPECT(answer == (rank < 2 ? 7 : 0));
  colltool_request_free(&request);
}

static void print_fault(colltool_schedule schedule) {
  const char* fault = NULL;
  colltool_schedule_verify(schedule, &fault);
  EXPECT(fault != NULL);
  if (rank == ranks - 1) printf("%s\n", fault);
  colltool_schedule_free(&schedule);
}

static void faults(void) {
  int data[4];
  colltool_schedule schedule = new_schedule();
  colltool_schedule_send(schedule, data, 1, MPI_INT, next);
  colltool_schedule_barrier(schedule);
  colltool_schedule_recv(schedule, data, 1, MPI_INT, previous);
  print_fault(schedule);

  schedule = new_schedule();
  colltool_schedule_send(schedule, data, 2, MPI_INT, next);
  colltool_schedule_recv(schedule, data + (rank == ranks - 1 ? 1 : 2), 2, MPI_INT, previous);
  print_fault(schedule);

  schedule = new_schedule();
  colltool_schedule_barrier(schedule);
  if (rank == 0) colltool_schedule_send(schedule, data, 1, MPI_INT, next);
  print_fault(schedule);
}

static void bad_arguments(void) {
  double data[4] = {1, 2, 3, 4};
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  colltool_schedule schedule = new_schedule();
  EXPECT(colltool_schedule_send(schedule, data, 1, MPI_DOUBLE, ranks) == MPI_ERR_RANK);
  EXPECT(colltool_schedule_recv(schedule, data, 1, MPI_DOUBLE, MPI_ANY_SOURCE) == MPI_ERR_RANK);
  EXPECT(colltool_schedule_send(schedule, data, -1, MPI_DOUBLE, 0) == MPI_ERR_COUNT);
  EXPECT(colltool_schedule_send(schedule, NULL, 1, MPI_DOUBLE, 0) == MPI_ERR_BUFFER);
  EXPECT(colltool_schedule_send(schedule, data, 1, MPI_DATATYPE_NULL, 0) == MPI_ERR_TYPE);
  EXPECT(colltool_schedule_op(schedule, data, data, data, 1, MPI_DOUBLE, MPI_BAND) == MPI_ERR_OP);
  EXPECT(colltool_schedule_op(schedule, data, data, data + 1, 2, MPI_DOUBLE, MPI_SUM) == MPI_ERR_BUFFER);
  EXPECT(colltool_schedule_copy(schedule, data, 1, MPI_DOUBLE, data + 2, 2, MPI_DOUBLE) == MPI_ERR_COUNT);
  EXPECT(colltool_schedule_barrier(COLLTOOL_SCHEDULE_NULL) == MPI_ERR_ARG);
  colltool_request request = verified_request(schedule);
  run(request);
  EXPECT(data[0] == 1 && data[1] == 2 && data[2] == 3);
  colltool_request_free(&request);
}

int main(int argc, char** argv) {
  int provided;
  driver = (colltool_driver)strtol(argv[1], NULL, 10);
  MPI_Init_thread(&argc, &argv, argc > 2 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  colltool_init();
  colltool_comm_set_driver(MPI_COMM_WORLD, driver);
  ring_with_two_operations();
  halo_of_columns();
  chain_in_rank_order();
  started_in_any_order();
  if (driver == COLLTOOL_DRIVER_THREAD && ranks > 1) progress_in_the_background();
  faults();
  bad_arguments();
  MPI_Finalize();
  if (rank == ranks - 1) printf("done\n");
  return 0;
}
