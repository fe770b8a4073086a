/* Says which functions its MPI has, before any call. No MPI has all of these. It needs no mpi.h, which would
 * declare some of them. */
#include <stdio.h>

#define PROBE(name)                              \
  {                                              \
    extern int name(void) __attribute__((weak)); \
    printf(#name " %d\n", name != NULL);         \
  }

int MPI_Init(int* argc, char*** argv);
int MPI_Finalize(void);

int main(void) {
  PROBE(MPI_Bcast)
  PROBE(MPI_Bcast_c)
  PROBE(MPI_Bcast_init)
  PROBE(MPI_Bcast_init_c)
  PROBE(MPI_Session_init)
  PROBE(MPI_Request_get_status_any)
  PROBE(MPIX_Bcast_init)
  return MPI_Init(NULL, NULL) + MPI_Finalize();
}
