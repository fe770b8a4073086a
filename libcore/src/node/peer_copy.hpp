// Cross-memory attach: one copy between two address spaces. Both return 0 or an errno value.
#pragma once

#include <cstddef>
#include <cstdint>

namespace colltool::node {

int read_process(int process, void* to, uint64_t address, size_t bytes);
int write_process(int process, uint64_t address, const void* from, size_t bytes);

}  // namespace colltool::node
