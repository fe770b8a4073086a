// The state of this process.
#pragma once

#include <colltool/api/requests.h>

#include "mpi/host.hpp"
#include "observe/observers.hpp"

namespace colltool::mpi {

// Plain data, so that it can be read at any time, even during exit.
struct Runtime {
  bool is_active = false;  // from the first set-up until MPI_Finalize
  bool is_thread_multiple = false;
  bool is_oversubscribed = false;
  bool only_duplicates_inherit = false;  // attributes, as the standard says
  colltool_driver driver = COLLTOOL_DRIVER_AUTO;
  MPI_Comm quiet_self{};  // returns errors
  MPI_Status empty_status{};
  // Neither is ever freed: a program may exit with our threads running.
  team::Process* process = nullptr;
  observe::Observers* observers = nullptr;
  team::Observer* observer = nullptr;  // `observers`, while any of them is at work
  team::Context* world = nullptr;
};

extern Runtime runtime;

// Collective: gives `comm` a context of its own, unless it has one. Throws Error.
void attach(MPI_Comm comm);

// Collective over MPI_COMM_WORLD: writes the report, if one is due.
void finish_report();

}  // namespace colltool::mpi
