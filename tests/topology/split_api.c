/* Prints what the C calls give rank 1, with no preload. */
#include <colltool/colltool.h>
#include <stdio.h>

static int rank;

static void show(int code, MPI_Comm* part) {
  int size = 0;
  if (*part != MPI_COMM_NULL) {
    MPI_Comm_size(*part, &size);
    MPI_Comm_free(part);
  }
  if (rank == 1)
    printf("%s %d %s\n", code == MPI_SUCCESS ? "ok" : "error", size, colltool_split_explanation());
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm part = MPI_COMM_NULL;
  for (int i = 1; i < argc; ++i) show(colltool_comm_split(MPI_COMM_WORLD, argv[i], 0, &part), &part);
  show(colltool_comm_split(MPI_COMM_WORLD, rank == 0 ? NULL : "machine", 0, &part), &part);
  show(colltool_comm_split(MPI_COMM_WORLD, "machine", 0, NULL), &part);
  return MPI_Finalize();
}
