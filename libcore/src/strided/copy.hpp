#pragma once

#include "strided/type_map.hpp"

namespace colltool::strided {

// A run whose offset is an address, from one of its packed bytes on.
struct Memory {
  Run run;
  uint64_t skipped_bytes = 0;
};

inline Memory packed(const void* address, uint64_t bytes) {
  return {{reinterpret_cast<uintptr_t>(address), bytes}};
}

// Copies in the order of packing, with no buffer between. It takes no lock and calls no MPI.
void copy(const Memory& to, const Memory& from, uint64_t bytes);

}  // namespace colltool::strided
