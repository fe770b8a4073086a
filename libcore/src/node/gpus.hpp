// Whether a program's buffers may be in the memory of a GPU, where this process must not touch them.
#pragma once

#include <cstdint>
#include <string>

namespace colltool::node {

// After MPI has started: what shows that it would accept such buffers here, or "".
std::string sign_of_gpu_buffers();

// True only where that is certain: in this thread's stack, the C heap's main part, and the program's static
// data.
bool is_host_memory(const void* address);

}  // namespace colltool::node
