/* A clock, a median, and the time that a cache line takes between the cores of ranks 0 and 1. Only PMPI_
 * names are used, so a preload changes nothing here. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for the CPU sets, so this header comes first */
#endif

#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static inline double seconds_on(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static inline double now(void) { return seconds_on(CLOCK_MONOTONIC); }

static inline int by_value(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/* It sorts the values. */
static inline double median_of(double* values, int count) {
  qsort(values, count, sizeof *values, by_value);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static inline void require(int holds, const char* complaint) {
  if (holds) return;
  fprintf(stderr, "%s\n", complaint);
  PMPI_Abort(MPI_COMM_WORLD, 1);
}

typedef struct {
  int rank, ranks;
  int is_tight; /* one node, with a CPU for each rank */
  _Atomic long* lines;
  long turn;
} World;

static inline World join_world(void) {
  World world = {0};
  MPI_Comm node;
  int on_node = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &world.ranks);
  require(world.ranks >= 2, "this needs at least two ranks");
  PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  PMPI_Comm_size(node, &on_node);
  PMPI_Comm_free(&node);
  cpu_set_t cpus; /* A batch job or a container may have fewer than the machine. */
  require(sched_getaffinity(0, sizeof cpus, &cpus) == 0, "cannot read the CPU binding");
  PMPI_Allreduce(MPI_IN_PLACE, &cpus, sizeof cpus, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
  world.is_tight = on_node == world.ranks && world.ranks <= CPU_COUNT(&cpus);
  if (!world.is_tight) return world;

  char name[64];
  snprintf(name, sizeof name, "/colltool-hop-%d", (int)getpid());
  int file = world.rank == 0 ? shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600) : -1;
  if (world.rank == 0) require(file >= 0 && ftruncate(file, 4096) == 0, "cannot make shared memory");
  PMPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (world.rank != 0) file = shm_open(name, O_RDWR, 0);
  world.lines = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  PMPI_Barrier(MPI_COMM_WORLD);
  if (world.rank == 0) shm_unlink(name);
  require(world.lines != MAP_FAILED, "cannot map shared memory");
  close(file);
  return world;
}

/* Ranks 0 and 1 answer each other, each through a cache line that only it writes, as a collective's flags
 * do. Each lap takes other lines, since the time depends on the address. It gives 0 on other ranks, and
 * unless the world is tight. */
static inline double hop_seconds(World* world) {
  enum { laps = 9, exchanges = 60, longs_apart = 16 };
  double times[laps];
  if (!world->is_tight || world->rank > 1) return 0;
  for (int lap = 0; lap < laps; ++lap) {
    _Atomic long* own = world->lines + (2 * lap + world->rank) * longs_apart;
    _Atomic long* other = world->lines + (2 * lap + 1 - world->rank) * longs_apart;
    const double start = now();
    for (int exchange = 0; exchange < exchanges; ++exchange) {
      const long turn = ++world->turn;
      if (world->rank == 0) atomic_store_explicit(own, turn, memory_order_relaxed);
      while (atomic_load_explicit(other, memory_order_relaxed) != turn) {
      }
      if (world->rank == 1) atomic_store_explicit(own, turn, memory_order_relaxed);
    }
    times[lap] = (now() - start) / exchanges / 2;
  }
  return median_of(times, laps);
}
