/* Decides who wins `tune --host-rules`, whatever the machine. FAVOURITE_ALLREDUCE and FAVOURITE_ALLGATHER
 * hold "VARIABLE VALUE": forced so, the call is fast from 1K up. The host's own choice is slow, and all else
 * slower. With FAVOURITE_LIES, the favourite spoils its result at 4K. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static const char* const settings[] = {"FAVOURITE_ALLREDUCE", "FAVOURITE_ALLGATHER"};

/* 'f' for the favourite, 'o' for the host's own choice, and 'x' for any other. */
static char forced_now(int which) {
  static MPI_T_cvar_handle handles[2];
  static int favourites[2];
  if (favourites[which] == 0) {
    char variable[100];
    int provided, index, count;
    if (getenv(settings[which]) == NULL ||
        sscanf(getenv(settings[which]), "%99s %d", variable, &favourites[which]) != 2)
      abort();
    NEXT(PMPI_T_init_thread)(MPI_THREAD_SINGLE, &provided);
    NEXT(PMPI_T_cvar_get_index)(variable, &index);
    NEXT(PMPI_T_cvar_handle_alloc)(index, NULL, &handles[which], &count);
  }
  int value = 0;
  NEXT(PMPI_T_cvar_read)(handles[which], &value);
  return value == favourites[which] ? 'f' : value == 0 ? 'o' : 'x';
}

#ifdef OPEN_MPI
/* It reads its variables when it makes a communicator. */
int PMPI_Comm_dup(MPI_Comm comm, MPI_Comm* copy) {
  const int code = NEXT(PMPI_Comm_dup)(comm, copy);
  const char name[] = {forced_now(0), forced_now(1), '\0'};
  NEXT(PMPI_Comm_set_name)(*copy, name);
  return code;
}

static char forced(int which, MPI_Comm comm) {
  char name[MPI_MAX_OBJECT_NAME];
  int length = 0;
  NEXT(PMPI_Comm_get_name)(comm, name, &length);
  return length == 2 ? name[which] : 'f';
}
#else
static char forced(int which, MPI_Comm comm) {
  (void)comm;
  return forced_now(which);
}
#endif

static void handicap(char algorithm, int doubles, void* result) {
  const int is_favoured = algorithm == 'f' && doubles >= 128;
  if (is_favoured && doubles == 512 && getenv("FAVOURITE_LIES") != NULL) memset(result, 0, 8);
  if (!is_favoured) usleep(algorithm == 'o' ? 1000 : 2000);
}

/* The calls that keep tune's ranks in step are in place, and those of its set-up are short. */
int PMPI_Allreduce(const void* send, void* recv, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const int code = NEXT(PMPI_Allreduce)(send, recv, count, type, op, comm);
  if (send != MPI_IN_PLACE && count >= 8) handicap(forced(0, comm), count, recv);
  return code;
}

int PMPI_Allgather(const void* send, int send_count, MPI_Datatype send_type, void* recv, int count,
                   MPI_Datatype type, MPI_Comm comm) {
  const int code = NEXT(PMPI_Allgather)(send, send_count, send_type, recv, count, type, comm);
  if (send != MPI_IN_PLACE && count >= 8) handicap(forced(1, comm), count, recv);
  return code;
}
