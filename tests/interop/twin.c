/* Makes the same calls as twin.F90, so that the two can be ranks of one job. */
#include <mpi.h>
#include <stdio.h>

#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define ALLREDUCE_INIT MPIX_Allreduce_init
#else
#define ALLREDUCE_INIT MPI_Allreduce_init
#endif

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0, total = 0, periodic = 1, is_done = 0;
  MPI_Comm comms[7];
  MPI_Request request;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks, one = rank + 1;
  comms[0] = MPI_COMM_WORLD;
  MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comms[2]);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comms[3]);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &comms[4]);
  MPI_Cart_sub(comms[4], &periodic, &comms[5]);
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &previous, &one, 1, &next, &one, MPI_INFO_NULL, 0,
                                 &comms[6]);
  for (int index = 0; index < 7; ++index) {
    MPI_Ibarrier(comms[index], &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    int sum = one;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INTEGER, MPI_SUM, comms[index]);
    MPI_Barrier(comms[index]);
    total += sum;
  }
  int sum = 0, partial = 0;
  MPI_Iallreduce(&one, &sum, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, &request);
  while (!is_done) MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
  MPI_Status status;
  MPI_Waitall(1, &request, &status);
  int again = 0;
  ALLREDUCE_INIT(&one, &again, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
  for (int index = 0; index < 2; ++index) {
    MPI_Start(&request);
    for (is_done = 0; !is_done;) MPI_Test(&request, &is_done, &status);
    sum += again;
  }
  MPI_Request_free(&request);
  MPI_Scan(&one, &partial, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD);
  printf("rank %d: %d %d %d\n", rank, total, sum, partial);
  return MPI_Finalize();
}
