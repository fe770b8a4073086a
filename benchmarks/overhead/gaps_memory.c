/* The peak memory that a 1 GiB bcast of a strided type adds. */
#include "../compare/probe.h"

static long peak_kib(void) {
  long kib = 0;
  char line[256];
  FILE* status = fopen("/proc/self/status", "r");
  require(status != NULL, "cannot read /proc/self/status");
  while (fgets(line, sizeof line, status) != NULL) sscanf(line, "VmHWM: %ld", &kib);
  fclose(status);
  PMPI_Allreduce(MPI_IN_PLACE, &kib, 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
  return kib;
}

int main(int argc, char** argv) {
  enum { block = 512, stride = 576, rows = 1 << 21 };
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const size_t bytes = (size_t)rows * stride;
  char* memory = malloc(bytes);
  require(memory != NULL, "out of memory");
  memset(memory, rank + 1, bytes);
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_vector(rows, block, stride, MPI_BYTE, &type);
  MPI_Type_commit(&type);
  const long before = peak_kib();
  const double start = now();
  MPI_Bcast(memory, 1, type, 0, MPI_COMM_WORLD);
  const double seconds = now() - start;
  require(memory[bytes - stride] == 1 && memory[bytes - 1] == rank + 1, "the bcast gave a wrong result");
  const long after = peak_kib();
  if (rank == 0)
    printf("the peak grew by %.1f MiB to %.1f MiB, in %.2f s\n", (after - before) / 1024.0, after / 1024.0,
           seconds);
  MPI_Type_free(&type);
  free(memory);
  return MPI_Finalize();
}
