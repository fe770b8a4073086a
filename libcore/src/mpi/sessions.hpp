// Programs that use MPI Sessions. Without MPI_Init, colltool starts with the first communicator that is made
// from a group, and takes what it needs from a Session of its own, since the program may end its Sessions in
// any order.
#pragma once

#include "mpi/host.hpp"

namespace colltool::mpi {

// Each follows the host's call. Telling of one call twice does no harm.
void note_session_start(SessionHandle session);
void note_session_end(SessionHandle session);
void note_finalize();

// For a process that ends before the program could end its Sessions.
void end_open_sessions();

// MPI_Init_thread by its public name, so that the preload and profilers see it as they would the program's.
// Throws Error.
void start_world(int thread_level);
// Whether pset-run's job has spawned this process.
bool is_spawned_by_job();
// Before the host's MPI_Session_init. MPICH connects a spawned process to its parents only if MPI_Init comes
// first, so in one that pset-run's job has spawned, this calls that early.
void start_world_if_spawned();
// True once after that, for the program's own MPI_Init; MPI_Finalize is then the program's to call.
bool claim_early_world();
// A program that saw the early world by MPI_Initialized may or may not end it. If none has claimed or ended
// it by this process's exit, `finalize` is called there.
void end_early_world_at_exit(void (*finalize)());

// For exit and quick_exit alike. The core is linked so that its atexit does nothing.
void run_at_exit(void (*handler)());

// Collective, after MPI_Comm_create_from_group. Throws Error.
void set_up_from_group(MPI_Comm comm, const char* tag);

}  // namespace colltool::mpi
