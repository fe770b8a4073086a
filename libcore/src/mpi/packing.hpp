// Moves elements between the program's layout and their packed bytes. All functions throw Error.
#pragma once

#include "base/buffer.hpp"
#include "mpi/datatypes.hpp"
#include "strided/copy.hpp"

namespace colltool::mpi {

// Memory that may be a GPU's is reached only by a message to oneself, which every GPU-aware MPI takes. Not
// all of them can pack it.
enum class Access : uint8_t { direct, through_host };

// Between `count` elements at `user`, which may be MPI_BOTTOM, and their packed bytes.
void pack(const void* user, uint64_t count, const TypeInfo& type, std::byte* packed,
          Access access = Access::direct);
void unpack(const std::byte* packed, void* user, uint64_t count, const TypeInfo& type,
            Access access = Access::direct);

// For a type that has a map and is not empty.
inline strided::Memory memory_of(const void* user, uint64_t count, const TypeInfo& type,
                                 uint64_t skipped_bytes) {
  return {strided::repeated(*type.map, reinterpret_cast<uintptr_t>(user), count, type.extent), skipped_bytes};
}

// Packs or unpacks any range of bytes of a type that has no map. The host MPI takes only whole elements, so
// those that the range touches pass through `room`.
void convert_range(bool packs, void* user, const TypeInfo& type, uint64_t skipped_bytes, std::byte* packed,
                   uint64_t bytes, Buffer& room);

}  // namespace colltool::mpi
