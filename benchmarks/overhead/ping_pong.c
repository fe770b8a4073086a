/* A ping-pong by MPI_Irecv, MPI_Isend and MPI_Waitall. Blocks take turns between the MPI_Waitall that the
 * program links, which `colltool run` takes, and the library's own. The preload exports neither of the other
 * two. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "../compare/probe.h"

enum { blocks = 401, calls_a_block = 500 };

typedef int Waitall(int, MPI_Request*, MPI_Status*);

static double time_block(Waitall* waitall, int peer) {
  const int sent = 1;
  int sum = 0, received = 0;
  MPI_Request requests[2];
  MPI_Status statuses[2];
  PMPI_Barrier(MPI_COMM_WORLD);
  const double start = now();
  for (int i = 0; i < calls_a_block; ++i) {
    MPI_Irecv(&received, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&sent, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[1]);
    waitall(2, requests, statuses);
    sum += received;
    received = 0;
  }
  const double seconds = now() - start;
  require(sum == calls_a_block, "a message was wrong");
  return seconds / calls_a_block * 1e9;
}

static void compare(const char* label, Waitall* hosts, int rank, int peer) {
  double time[2][blocks], added[blocks];
  for (int block = 0; block < blocks; ++block) {
    for (int turn = 0; turn < 2; ++turn) {
      const int bypass = (block + turn) % 2;
      time[bypass][block] = time_block(bypass ? hosts : MPI_Waitall, peer);
    }
    added[block] = time[0][block] - time[1][block];
  }
  if (rank == 0) {
    printf("%-44s %8.0f %8.0f %+8.1f\n", label, median_of(time[0], blocks), median_of(time[1], blocks),
           median_of(added, blocks));
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const World world = join_world();
  require(world.is_tight && world.ranks == 2, "this needs two ranks on one node, with a CPU for each");
  Dl_info library;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Comm_rank"), &library);
  Waitall* hosts = (Waitall*)dlsym(dlopen(library.dli_fname, RTLD_LAZY), "MPI_Waitall");
  if (world.rank == 0)
    printf("%-44s %8s %8s %8s\n", "nanoseconds for the three calls", "linked", "library", "added");
  compare("with the other rank", hosts, world.rank, 1 - world.rank);
  /* With no peer to wait for, a few added nanoseconds stand out from the noise. */
  compare("with itself", hosts, world.rank, world.rank);
  MPI_Request open;
  MPI_Ibarrier(MPI_COMM_WORLD, &open);
  compare("with itself, while a collective is open", hosts, world.rank, world.rank);
  MPI_Wait(&open, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
