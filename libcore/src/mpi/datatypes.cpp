#include "mpi/datatypes.hpp"

#include <memory>
#include <mutex>

#include "base/text.hpp"
#include "mpi/attributes.hpp"
#include "mpi/type_structure.hpp"

namespace colltool::mpi {
namespace {

int type_keyval() {
  static Keyval keyval;
  const auto forget = [](MPI_Datatype, int, void* info, void*) {
    delete static_cast<TypeInfo*>(info);
    return MPI_SUCCESS;
  };
  return keyval.get([&](int* key) { return host.Type_create_keyval(never_copy, forget, key, nullptr); });
}

bool is_committed(MPI_Datatype type) {
  char nothing = 0;
  int position = 0;
  return host.Pack(&nothing, 0, type, &nothing, 1, &position, runtime.quiet_self) == MPI_SUCCESS;
}

}  // namespace

const TypeInfo* inspect_unlisted_type(MPI_Datatype type) {
  if (type == MPI_DATATYPE_NULL) return nullptr;
  static std::mutex mutex;  // Two threads must not both set the attribute, which frees the first's.
  std::unique_lock lock(mutex, std::defer_lock);
  for (int attempt = 0; attempt < 2; ++attempt) {
    TypeInfo* cached = nullptr;
    int found = 0;
    if (host.Type_get_attr(type, type_keyval(), &cached, &found) != MPI_SUCCESS) return nullptr;
    if (found != 0) return cached;
    if (attempt == 0) lock.lock();
  }
  if (!is_committed(type)) return nullptr;
  auto info = std::make_unique<TypeInfo>(measure_type(type));
  check(host.Type_set_attr(type, type_keyval(), info.get()), "MPI_Type_set_attr");
  return info.release();
}

std::string name_of_type(const TypeInfo& type) {
  std::array<char, MPI_MAX_OBJECT_NAME + 1> name{};
  int length = 0;
  host.Type_get_name(type.type, name.data(), &length);
  if (name[0] != 0) return name.data();
  return std::string(type.is_predefined ? "a Fortran kind" : "a derived datatype") + " of " +
         counted(type.size, "byte");
}

void ByteSpan::make_type(uint64_t bytes) {
  constexpr uint64_t unit_bytes = 1 << 30;
  std::array<MPI_Datatype, 2> parts = {MPI_BYTE, MPI_BYTE};
  const std::array<int, 2> counts = {static_cast<int>(bytes / unit_bytes),
                                     static_cast<int>(bytes % unit_bytes)};
  const std::array<MPI_Aint, 2> offsets = {0, static_cast<MPI_Aint>(bytes - bytes % unit_bytes)};
  check(host.Type_contiguous(unit_bytes, MPI_BYTE, parts.data()), "MPI_Type_contiguous");
  const int code = host.Type_create_struct(2, counts.data(), offsets.data(), parts.data(), &type);
  host.Type_free(parts.data());
  check(code, "MPI_Type_create_struct");
  host.Type_commit(&type);
  count = 1;
}

}  // namespace colltool::mpi
