/* Knows nothing of colltool. Broadcasts 8 bytes and then 4096, and checks them. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int wrong = 0;
  for (int count = 2; count <= 1024; count *= 512) {
    int values[1024];
    for (int i = 0; i < count; ++i) values[i] = rank == 0 ? count + i : -1;
    MPI_Bcast(values, count, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0; i < count; ++i) wrong += values[i] != count + i;
  }
  printf("%d wrong\n", wrong);
  MPI_Finalize();
  return wrong != 0;
}
