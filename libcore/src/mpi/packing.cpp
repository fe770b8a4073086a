#include "mpi/packing.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "mpi/runtime.hpp"

namespace colltool::mpi {
namespace {

// MPI_Pack counts bytes in an int, and cannot split an element. A message to oneself has no such limit.
int convert_by_message(bool packs, void* user, int count, MPI_Datatype type, std::byte* packed,
                       uint64_t bytes) {
  const ByteSpan span(bytes);
  static std::mutex mutex;  // so that no thread receives another's message
  const std::scoped_lock lock(mutex);
  const MPI_Comm self = runtime.quiet_self;
  return packs ? host.Sendrecv(user, count, type, 0, 0, packed, span.count, span.type, 0, 0, self,
                               MPI_STATUS_IGNORE)
               : host.Sendrecv(packed, span.count, span.type, 0, 0, user, count, type, 0, 0, self,
                               MPI_STATUS_IGNORE);
}

int convert_piece(bool packs, void* user, int count, MPI_Datatype type, std::byte* packed, uint64_t bytes,
                  Access access) {
  if (bytes > INT_MAX || access == Access::through_host)
    return convert_by_message(packs, user, count, type, packed, bytes);
  int position = 0;
  return packs
             ? host.Pack(user, count, type, packed, static_cast<int>(bytes), &position, runtime.quiet_self)
             : host.Unpack(packed, static_cast<int>(bytes), &position, user, count, type, runtime.quiet_self);
}

void convert_elements(bool packs, uintptr_t user, uint64_t count, const TypeInfo& info, std::byte* packed,
                      Access access) {
  if (count == 0 || info.size == 0) return;
  if (info.map && access == Access::direct) {
    const strided::Memory laid_out = memory_of(reinterpret_cast<void*>(user), count, info, 0);
    const strided::Memory side_by_side = strided::packed(packed, count * info.size);
    return strided::copy(packs ? side_by_side : laid_out, packs ? laid_out : side_by_side, count * info.size);
  }
  if (info.is_one_run && (count == 1 || info.extent == static_cast<int64_t>(info.size))) {
    auto* memory = reinterpret_cast<std::byte*>(user + info.true_lower_bound);
    const ByteSpan span(count * info.size);
    return check(convert_by_message(packs, memory, span.count, span.type, packed, count * info.size),
                 "staging a buffer");
  }
  // Some libraries refuse MPI_BOTTOM here, so the type is shifted to start from another address.
  MPI_Datatype type = info.type;
  const bool is_bottom = user == 0;
  if (is_bottom) {
    const int one = 1;
    user = reinterpret_cast<uintptr_t>(packed);
    const auto shift = -static_cast<MPI_Aint>(user);
    check(host.Type_create_hindexed(1, &one, &shift, info.type, &type), "MPI_Type_create_hindexed");
    host.Type_commit(&type);
  }
  const uint64_t most_elements = std::max<uint64_t>(1, INT_MAX / info.size);
  int code = MPI_SUCCESS;
  for (uint64_t done = 0; done < count && code == MPI_SUCCESS; done += most_elements) {
    const uint64_t elements = std::min(most_elements, count - done);
    code =
        convert_piece(packs, reinterpret_cast<void*>(user + done * info.extent), static_cast<int>(elements),
                      type, packed + done * info.size, elements * info.size, access);
  }
  if (is_bottom) host.Type_free(&type);
  check(code, packs ? "packing a datatype" : "unpacking a datatype");
}

}  // namespace

void pack(const void* user, uint64_t count, const TypeInfo& type, std::byte* packed, Access access) {
  convert_elements(true, reinterpret_cast<uintptr_t>(user), count, type, packed, access);
}

void unpack(const std::byte* packed, void* user, uint64_t count, const TypeInfo& type, Access access) {
  convert_elements(false, reinterpret_cast<uintptr_t>(user), count, type, const_cast<std::byte*>(packed),
                   access);
}

void convert_range(bool packs, void* user, const TypeInfo& type, uint64_t skipped_bytes, std::byte* packed,
                   uint64_t bytes, Buffer& room) {
  const uint64_t first = skipped_bytes / type.size, before = skipped_bytes % type.size;
  const uint64_t count = (before + bytes + type.size - 1) / type.size;
  const auto convert = [&](bool into_room, uint64_t from, uint64_t elements) {
    convert_elements(into_room, reinterpret_cast<uintptr_t>(user) + (first + from) * type.extent, elements,
                     type, room.data() + from * type.size, Access::direct);
  };
  room.fit(count * type.size);
  if (packs) {
    convert(true, 0, count);
    std::memcpy(packed, room.data() + before, bytes);
    return;
  }
  // The outermost elements keep their other bytes.
  if (before != 0) convert(true, 0, 1);
  if (before + bytes != count * type.size) convert(true, count - 1, 1);
  std::memcpy(room.data() + before, packed, bytes);
  convert(false, 0, count);
}

}  // namespace colltool::mpi
