// The state of this process.
#pragma once

#include <colltool/api/requests.h>

#include "mpi/host.hpp"
#include "observe/observers.hpp"
#include "observe/report/call_sites.hpp"

namespace colltool::mpi {

// Plain data, so that it can be read at any time, even during exit.
struct Runtime {
  bool is_active = false;  // from the first set-up until MPI_Finalize, or the end of the last Session
  uintptr_t life = 1;      // grows at each such end
  bool is_thread_multiple = false;
  bool is_oversubscribed = false;
  bool stages_buffers = false;  // which may be on a GPU
  bool sums_exactly = false;
  bool is_tool = false;                  // whose buffers never are
  bool only_duplicates_inherit = false;  // attributes, as the standard says
  colltool_driver driver = COLLTOOL_DRIVER_AUTO;
  MPI_Comm quiet_self{};                  // returns errors
  node::SpinLock quiet_self_collectives;  // one thread at a time may call them
  MPI_Status empty_status{};
  // Neither is ever freed: a program may exit with our threads running.
  team::Process* process = nullptr;
  observe::Observers* observers = nullptr;
  team::Observer* observer = nullptr;  // `observers`, while any of them is at work
  team::Context* world = nullptr;      // of the whole job, while active
};

extern Runtime runtime;

// For the function through which a program's call enters.
[[gnu::always_inline]] inline void note_caller() {
  if (runtime.observer != nullptr) [[unlikely]]
    observe::note_caller(__builtin_return_address(0), __builtin_dwarf_cfa());
}

// Collective: gives `comm` a context of its own, unless it has one. Throws Error.
void attach(MPI_Comm comm);

// For a program that has not called MPI_Init. `self` has only this rank, and becomes the runtime's.
void activate_for_sessions(MPI_Comm self, bool is_thread_multiple);
// Collective: as `attach`, with a context on `private_comm`, which has the same ranks and becomes the
// context's.
void attach_with(MPI_Comm comm, MPI_Comm private_comm, bool is_whole_job);

// Collective over the whole job: writes the report and what was learned, if they are due.
void end_observation();
// The same, and lets go of all that colltool has from MPI.
void shut_down();
void shut_down_in_finalize();

}  // namespace colltool::mpi
