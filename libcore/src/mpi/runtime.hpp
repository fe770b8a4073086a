// The state of this process.
#pragma once

#include <colltool/api/requests.h>

#include <memory>

#include "engine/engine.hpp"
#include "mpi/host.hpp"

namespace colltool::mpi {

class Context;

// Plain data, so that it can be read at any time, even during exit.
struct Runtime {
  bool is_active = false;  // from the first set-up until MPI_Finalize
  bool is_thread_multiple = false;
  bool is_reporting = false;
  bool is_diagnosing = false;  // either of the next two
  bool is_checking = false;
  bool is_verifying = false;
  bool is_oversubscribed = false;
  uint32_t disabled_blocking = 0;  // a bit for each collective
  uint32_t disabled_nonblocking = 0;
  colltool_driver driver = COLLTOOL_DRIVER_AUTO;
  int tag_count = 0;
  MPI_Comm quiet_self{};  // returns errors
  engine::Engine* engine = nullptr;
  Context* world = nullptr;
};

extern Runtime runtime;

// Collective: gives `comm` a context of its own, unless it has one. Throws Error.
void attach(MPI_Comm comm);

}  // namespace colltool::mpi
