/* A program whose attribute callbacks must see only its own calls, and may make collective ones. */
#include <mpi.h>
#include <stdio.h>

static int copies, deletions, last_sum;

static int count_copy(MPI_Datatype type, int keyval, void* extra, void* value, void* copy, int* flag) {
  (void)type, (void)keyval, (void)extra, (void)value, (void)copy;
  ++copies;
  *flag = 0;
  return MPI_SUCCESS;
}

static int sum_of_ones(MPI_Comm comm) {
  int sum = 1;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
  return sum;
}

static int reduce_at_deletion(MPI_Comm comm, int keyval, void* value, void* extra) {
  (void)keyval, (void)value, (void)extra;
  ++deletions;
  last_sum = sum_of_ones(comm) + sum_of_ones(comm);
  return MPI_SUCCESS;
}

static void broadcast_with_attribute(int stride) {
  int keyval = 0, values[4] = {0};
  MPI_Datatype type;
  MPI_Request request;
  MPI_Type_create_keyval(count_copy, MPI_TYPE_NULL_DELETE_FN, &keyval, NULL);
  MPI_Type_vector(2, 1, stride, MPI_INT, &type);
  MPI_Type_commit(&type);
  MPI_Type_set_attr(type, keyval, NULL);
  MPI_Ibcast(values, 1, type, 0, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Type_free(&type);
}

static void free_with_attribute(MPI_Comm comm) {
  int keyval = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, reduce_at_deletion, &keyval, NULL);
  MPI_Comm_set_attr(comm, keyval, NULL);
  MPI_Comm_free(&comm);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  broadcast_with_attribute(1);
  broadcast_with_attribute(2);

  /* The first collective on this communicator is in its callback, and its handle is then reused. */
  MPI_Comm comm;
  MPI_Group self;
  MPI_Comm_group(MPI_COMM_SELF, &self);
  MPI_Comm_create_group(MPI_COMM_WORLD, self, 0, &comm);
  free_with_attribute(comm);
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const int sum = sum_of_ones(comm);
  free_with_attribute(comm);
  printf("copies %d, deletions %d, sums %d and %d\n", copies, deletions, sum, last_sum);
  MPI_Finalize();
  return 0;
}
