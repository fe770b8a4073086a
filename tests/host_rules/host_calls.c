/* Makes the calls that its arguments name, as in allreduce:1024, and says whether they came out right. Any
 * other argument is a control variable, whose value it prints. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add(void* in, void* inout, int* count, MPI_Datatype* type) {
  (void)type;
  for (int i = 0; i < *count; ++i) ((double*)inout)[i] += ((double*)in)[i];
}

static int is_right(const char* call, int count, int round) {
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  double* own = calloc(count, sizeof *own);
  double* result = calloc((size_t)count * ranks, sizeof *result);
  own[count - 1] = round + rank;
  int right;
  if (strncmp(call, "allgather", 9) == 0) {
    MPI_Allgather(own, count, MPI_DOUBLE, result, count, MPI_DOUBLE, MPI_COMM_WORLD);
    right = result[count * ranks - 1] == round + ranks - 1 && result[count - 1] == round;
  } else {
    MPI_Op op = MPI_SUM;
    if (strncmp(call, "user_", 5) == 0) MPI_Op_create(add, 1, &op);
    MPI_Allreduce(own, result, count, MPI_DOUBLE, op, MPI_COMM_WORLD);
    if (op != MPI_SUM) MPI_Op_free(&op);
    right = 2 * result[count - 1] == ranks * (2 * round + ranks - 1);
  }
  free(own);
  free(result);
  return right;
}

static int value_of(const char* variable) {
  int provided, index, count, value = -1;
  MPI_T_cvar_handle handle;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  if (MPI_T_cvar_get_index(variable, &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) == MPI_SUCCESS)
    MPI_T_cvar_read(handle, &value);
  return value;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 1; i < argc; ++i) {
    const char* size = strchr(argv[i], ':');
    if (size == NULL) {
      printf("%d\n", value_of(argv[i]));
      continue;
    }
    /* MPICH's shared memory takes over after a few calls. */
    enum { rounds = 10 };
    int right = 0;
    for (int round = 1; round <= rounds; ++round) right += is_right(argv[i], atoi(size + 1) / 8, round);
    if (rank == 0) printf("%s %s\n", argv[i], right == rounds ? "right" : right == 0 ? "wrong" : "mixed");
  }
  return MPI_Finalize();
}
