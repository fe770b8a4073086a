/* An ordinary MPI program, which knows nothing of colltool: the largest eigenvalue of a Hilbert matrix
 * by power iteration.
 *
 *   colltool run -n 2 --report -- power */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { rows_per_rank = 16, iterations = 2000 };

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int order = rows_per_rank * ranks;
  double* vector = malloc(order * sizeof(double));
  if (vector == NULL) return MPI_Abort(MPI_COMM_WORLD, 1);
  for (int column = 0; column < order; ++column) vector[column] = 1;

  double norm = 0;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    double product[rows_per_rank] = {0}, squares = 0;
    for (int row = 0; row < rows_per_rank; ++row) {
      for (int column = 0; column < order; ++column)
        product[row] += vector[column] / (rank * rows_per_rank + row + column + 1);
      squares += product[row] * product[row];
    }
    MPI_Allreduce(MPI_IN_PLACE, &squares, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    norm = sqrt(squares);
    for (int row = 0; row < rows_per_rank; ++row) product[row] /= norm;
    MPI_Allgather(product, rows_per_rank, MPI_DOUBLE, vector, rows_per_rank, MPI_DOUBLE, MPI_COMM_WORLD);
  }
  if (rank == 0) printf("largest eigenvalue of the Hilbert matrix of order %d: %.6f\n", order, norm);
  free(vector);
  return MPI_Finalize();
}
