// What outlasts a session: where this process stands in its job, and whether the library must end MPI.
#pragma once

#include "pset/link.hpp"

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
// `link` is null without pset-run.
void note_membership(const Link* link);
// Ends MPI if begin_life started it; but only at the exit of a process that may return, or that such a one
// keeps waiting.
void end_life(Link* link, bool has_left);

}  // namespace colltool::pset
