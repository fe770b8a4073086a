#include <colltool/colltool.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int sum = 21, rank = 0;
  const char *component = "", *algorithm = "";
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  colltool_init();
  colltool_allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  colltool_comm_last_choice(MPI_COMM_WORLD, &component, &algorithm);
  if (rank == 0) printf("%d by %s\n", sum, component);
  return MPI_Finalize();
}
