/* Preloaded by tests, to make system calls of colltool's fail as they do in containers. The host MPI's
 * own calls pass. Each variable gives the number of calls that still succeed:
 *   FAIL_SINGLE_COPY  process_vm_readv and process_vm_writev, on rank 1 only
 *   FAIL_THREADS      pthread_create, on rank 1 only
 *   FAIL_FALLOCATE    fallocate */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static int must_fail(const char* variable, int* calls, const void* caller) {
  const char* allowed = getenv(variable);
  Dl_info object;
  if (allowed == NULL || !dladdr(caller, &object) || !strstr(object.dli_fname, "libcolltool")) return 0;
  return __atomic_fetch_add(calls, 1, __ATOMIC_RELAXED) >= atoi(allowed);
}

static int fail_with(int error) {
  errno = error;
  return -1;
}

static int is_rank_1(void) {
  const char* rank = getenv("PMI_RANK") != NULL ? getenv("PMI_RANK") : getenv("PMIX_RANK");
  return rank != NULL && strcmp(rank, "1") == 0;
}

static int copy_must_fail(const void* caller) {
  static int calls;
  return is_rank_1() && must_fail("FAIL_SINGLE_COPY", &calls, caller);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*work)(void*),
                   void* argument) {
  static int calls;
  if (is_rank_1() && must_fail("FAIL_THREADS", &calls, __builtin_return_address(0))) return EAGAIN;
  return ((__typeof__(&pthread_create))dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, work,
                                                                           argument);
}

#define REFUSABLE(name)                                                                                 \
  ssize_t name(pid_t peer, const struct iovec* local, unsigned long locals, const struct iovec* remote, \
               unsigned long remotes, unsigned long flags) {                                            \
    if (copy_must_fail(__builtin_return_address(0))) return fail_with(EPERM);                           \
    return syscall(SYS_##name, peer, local, locals, remote, remotes, flags);                            \
  }
REFUSABLE(process_vm_readv)
REFUSABLE(process_vm_writev)

int fallocate(int file, int mode, off_t offset, off_t bytes) {
  static int calls;
  if (must_fail("FAIL_FALLOCATE", &calls, __builtin_return_address(0))) return fail_with(ENOSPC);
  return (int)syscall(SYS_fallocate, file, mode, offset, bytes);
}
