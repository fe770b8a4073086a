// An SMPI program that times the second of two calls: smpi_timer.so COLLECTIVE BYTES. Prints when all ranks
// start it, and how long the last takes. Nothing is interposed. Ranks share the globals.
#include <simgrid/actor.h>
#include <simgrid/barrier.h>
#include <simgrid/engine.h>

#include <cstdio>

#include "call.hpp"
#include "smpi_internals.hpp"

[[gnu::visibility("default")]] int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc != 3) return 2;
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  static sg_bar_t all_ready = sg_barrier_init(ranks);
  static int finished = 0;
  const colltool::baseline::Call call(argv[1], std::stoull(argv[2]), ranks);
  void* send = SMPI_SHARED_MALLOC(call.buffer_bytes());
  void* recv = SMPI_SHARED_MALLOC(call.buffer_bytes());

  // As in the recorder: MVAPICH2's gather knows the nodes only once another call has found them.
  MPI_COMM_WORLD->init_smp();
  call.make(send, recv);
  sg_barrier_wait(all_ready);
  sg_actor_sleep_for(1);  // sets the timed call apart in a trace
  const double start = simgrid_get_clock();
  call.make(send, recv);
  if (++finished == ranks) std::printf("%.12g %.12g\n", start, simgrid_get_clock() - start);

  SMPI_SHARED_FREE(send);
  SMPI_SHARED_FREE(recv);
  return MPI_Finalize();
}
