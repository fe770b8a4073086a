/* A small PMPI tool: it counts some calls, and prints the counts at the end. */
#include <mpi.h>
#include <stdio.h>

static int inits, duplicates, allreduces, scans;

int MPI_Init(int* argc, char*** argv) {
  ++inits;
  return PMPI_Init(argc, argv);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* made) {
  ++duplicates;
  return PMPI_Comm_dup(comm, made);
}

int MPI_Allreduce(const void* send, void* recv, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  ++allreduces;
  return PMPI_Allreduce(send, recv, count, type, op, comm);
}

int MPI_Scan(const void* send, void* recv, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  ++scans;
  return PMPI_Scan(send, recv, count, type, op, comm);
}

int MPI_Finalize(void) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0)
    printf("profile: init %d, dup %d, allreduce %d, scan %d\n", inits, duplicates, allreduces, scans);
  return PMPI_Finalize();
}
