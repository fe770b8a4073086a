/* Preloaded by tests, to make the host MPI look GPU-aware. Its collectives and MPI_Sendrecv accept addresses
 * on the fake GPU. Its MPI_Pack does not, as with Open MPI 4 over ROCm, and any other touch faults.
 *   FAKE_GPU_QUERY   MPIX_Query_cuda_support says yes
 *   FAKE_GPU_DEVICE  this file seems to exist, on odd ranks only if FAKE_GPU_ON_ODD_RANKS is set */
#define _GNU_SOURCE
#include "fake_gpu.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/signatures.h"

int MPIX_Query_cuda_support(void) { return getenv("FAKE_GPU_QUERY") != NULL; }

int access(const char* file, int mode) {
  const char* device = getenv("FAKE_GPU_DEVICE");
  const char* rank = getenv("PMI_RANK") != NULL ? getenv("PMI_RANK") : getenv("PMIX_RANK");
  const int has_gpu = getenv("FAKE_GPU_ON_ODD_RANKS") == NULL || (rank != NULL && atoi(rank) % 2 == 1);
  if (device != NULL && has_gpu && strcmp(file, device) == 0) return 0;
  /* The machine's own GPUs stay hidden. */
  return faccessat(
      AT_FDCWD,
      strncmp(file, "/dev/", strlen("/dev/")) == 0 && strncmp(file, "/dev/shm", strlen("/dev/shm")) != 0
          ? ""
          : file,
      mode, 0);
}

static uintptr_t on_host(uintptr_t word) { return word >> 48 == DEVICE_BIT >> 48 ? word ^ DEVICE_BIT : word; }

#define DECLARED(name) uintptr_t name,
#define TRANSLATED(name) on_host(name),
#define WRAP(function, declared, translated, last)                                \
  int function(declared uintptr_t last) {                                         \
    return ((__typeof__(&function))dlsym(RTLD_NEXT, #function))(translated last); \
  }

#define NO_MORE(P)
#define COMM(P) P(comm)
#define COMM_AND_INFO(P) P(comm) P(info)
#define WRAP_FORM(function, ID, MORE, last)                         \
  WRAP(function, COLLTOOL_PARAMETERS_##ID(DECLARED) MORE(DECLARED), \
       COLLTOOL_PARAMETERS_##ID(TRANSLATED) MORE(TRANSLATED), last)
#define WRAP_FORMS(ID, Name, name)                           \
  WRAP_FORM(MPI_##Name, ID, NO_MORE, comm)                   \
  WRAP_FORM(MPI_##Name##_c, ID, NO_MORE, comm)               \
  WRAP_FORM(MPI_I##name, ID, COMM, request)                  \
  WRAP_FORM(MPI_I##name##_c, ID, COMM, request)              \
  WRAP_FORM(MPI_##Name##_init, ID, COMM_AND_INFO, request)   \
  WRAP_FORM(MPI_##Name##_init_c, ID, COMM_AND_INFO, request) \
  WRAP_FORM(MPIX_##Name##_init, ID, COMM_AND_INFO, request)
COLLTOOL_COLLECTIVES_WITH_DATA(WRAP_FORMS)

#define SENDRECV(P) \
  COLLTOOL_SENT(P) P(destination) P(send_tag) COLLTOOL_RECEIVED(P) P(source) P(recv_tag) P(comm)
WRAP(PMPI_Sendrecv, SENDRECV(DECLARED), SENDRECV(TRANSLATED), status)
