/* A communicator whose ranks are threads, as MPICH 4.2 and later offer. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

static void* count_ranks(void* comm) {
  int count = 1;
  MPIX_Threadcomm_start(*(MPI_Comm*)comm);
  MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, *(MPI_Comm*)comm);
  MPIX_Threadcomm_finish(*(MPI_Comm*)comm);
  printf("counted %d\n", count);
  return NULL;
}

int main(void) {
  int level = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  pthread_t second;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
  MPIX_Threadcomm_init(MPI_COMM_WORLD, 2, &comm);
  pthread_create(&second, NULL, count_ranks, &comm);
  count_ranks(&comm);
  pthread_join(second, NULL);
  MPIX_Threadcomm_free(&comm);
  return MPI_Finalize();
}
