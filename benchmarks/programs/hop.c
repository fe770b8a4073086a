/* The time of a cache line from rank 0's core to rank 1's: as a program, and as a library for Python. */
#include "../compare/probe.h"

double hop_nanoseconds(void);

double hop_nanoseconds(void) {
  static World world;
  if (world.ranks == 0) world = join_world();
  return hop_seconds(&world) * 1e9;
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double hop = hop_nanoseconds();
  if (rank == 0) printf("%.1f\n", hop);
  return MPI_Finalize();
}
