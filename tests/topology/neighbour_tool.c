/* Another PMPI tool, or the host MPI. It reports the splits that reach it, and its MPI_Init binds as MPI
 * libraries may: the calling thread to the CPU in BIND_CALLER, or a new thread to that in BIND_HELPER. */
#define _GNU_SOURCE
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void bind_thread(pthread_t thread, const char* cpu) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  CPU_SET(atoi(cpu), &cpus);
  if (pthread_setaffinity_np(thread, sizeof cpus, &cpus) != 0) abort();
}

static void* idle(void* result) {
  pause();
  return result;
}

int MPI_Init(int* argc, char*** argv) {
  const char* callers_cpu = getenv("BIND_CALLER");
  const char* helpers_cpu = getenv("BIND_HELPER");
  pthread_t helper;
  if (pthread_create(&helper, NULL, idle, NULL) != 0) abort();
  if (helpers_cpu != NULL) bind_thread(helper, helpers_cpu);
  if (callers_cpu != NULL) bind_thread(pthread_self(), callers_cpu);
  return PMPI_Init(argc, argv);
}

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm* made) {
  fputs("the tool saw a split\n", stderr);
  return PMPI_Comm_split_type(comm, type, key, info, made);
}
