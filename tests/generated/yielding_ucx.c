/* Preloaded, to make MPICH give up its processor when a poll of UCX finds nothing. Otherwise every message
 * between ranks that share a processor waits for the end of a time slice. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <stddef.h>

unsigned ucp_worker_progress(void* worker) {
  static unsigned (*_Atomic next)(void*);
  static _Thread_local unsigned idle_polls;
  if (next == NULL) next = (unsigned (*)(void*))dlsym(RTLD_NEXT, "ucp_worker_progress");
  const unsigned events = next(worker);
  /* Not at every poll: MPICH may have just found work elsewhere, in its own shared memory. */
  if (events == 0 && ++idle_polls % 8 == 0) sched_yield();
  return events;
}
