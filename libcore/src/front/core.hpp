// libcolltool.so is the same for every MPI. It loads the core that was built for the process's MPI.
#pragma once

#include <atomic>

namespace colltool::front {

// The core's function, or null if the core cannot be loaded, which a notice explains. Once the process has an
// MPI the answer is final, and goes to `known`. Until then it is the default MPI's core that answers.
void* find_in_core(const char* name, std::atomic<void*>& known);

// The same, but ends the process in place of null, as the loader would for a missing library.
void* require_from_core(const char* name, std::atomic<void*>& known);

}  // namespace colltool::front
