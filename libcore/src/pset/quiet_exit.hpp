#pragma once

namespace colltool::pset {

// Ends a process that has finalized MPI, with status 0. None of the program's exit handlers run, since they
// may finalize again, or write results that this process never had.
[[noreturn]] void exit_quietly();

}  // namespace colltool::pset
