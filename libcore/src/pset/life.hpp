// What outlasts a session: where this process stands in its job, and whether the library must end MPI.
#pragma once

#include <optional>

#include "base/control/channel.hpp"

namespace colltool::pset {

enum class Standing {
  outside,  // before its first session, and always without pset-run
  member,
  away,  // it has left a pool's job, and may return
  over,
};

Standing standing();
// Starts MPI if the program has not. Throws Error.
void begin_life();
// `backend` is none without pset-run.
void note_membership(std::optional<Backend> backend);
// Ends MPI if begin_life started it; but for a process that may return, only at its exit.
void end_life(std::optional<Backend> backend, bool has_left);

}  // namespace colltool::pset
