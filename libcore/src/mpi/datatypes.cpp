#include "mpi/datatypes.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "mpi/runtime.hpp"

namespace colltool::mpi {

Predefined predefined;

namespace {

TypeInfo measure(MPI_Datatype type) {
  MPI_Count size = 0, lower_bound = 0, extent = 0, true_lower_bound = 0, true_extent = 0;
  host.Type_size_x(type, &size);
  host.Type_get_extent_x(type, &lower_bound, &extent);
  host.Type_get_true_extent_x(type, &true_lower_bound, &true_extent);
  const bool has_no_gaps = size == 0 || (size == extent && size == true_extent && true_lower_bound == 0);
  return {type, false, has_no_gaps, -1, static_cast<uint64_t>(size), extent, true_lower_bound, true_extent};
}

// MPI_COMBINER_NAMED and so on, or -1 for a type made with large counts.
int combiner_of(MPI_Datatype type) {
  int combiner = 0;
#if MPI_VERSION >= 4
  if (host.Type_get_envelope_c != nullptr) {
    MPI_Count integers = 0, addresses = 0, large_counts = 0, types = 0;
    host.Type_get_envelope_c(type, &integers, &addresses, &large_counts, &types, &combiner);
    return large_counts == 0 ? combiner : -1;
  }
#endif
  int integers = 0, addresses = 0, types = 0;
  host.Type_get_envelope(type, &integers, &addresses, &types, &combiner);
  return combiner;
}

// A type with no gaps may still permute its bytes. Packing a pattern shows whether it does.
bool packs_in_order(MPI_Datatype type, uint64_t size) {
  const TypeHold committed(type);
  bool is_in_order = true;
  std::vector<uint8_t> pattern(size), packed(size);
  for (int shift = 0; is_in_order && (size - 1) >> shift != 0; shift += CHAR_BIT) {
    for (size_t offset = 0; offset < size; ++offset) pattern[offset] = offset >> shift;
    int position = 0;
    host.Pack(pattern.data(), 1, committed.duplicate(), packed.data(), static_cast<int>(size), &position,
              runtime.quiet_self);
    is_in_order = pattern == packed;
  }
  return is_in_order;
}

bool is_dense(const TypeInfo& info) {
  constexpr uint64_t largest_probed_bytes = 64 << 10;
  if (!info.is_dense || info.size == 0) return info.is_dense;
  const int combiner = combiner_of(info.type);
  if (combiner == MPI_COMBINER_NAMED) return true;
  if (combiner != MPI_COMBINER_CONTIGUOUS && combiner != MPI_COMBINER_DUP) {
    return info.size <= largest_probed_bytes && packs_in_order(info.type, info.size);
  }
  int count = 0;
  MPI_Aint no_address = 0;
  MPI_Datatype inner{};
  host.Type_get_contents(info.type, combiner == MPI_COMBINER_DUP ? 0 : 1, 0, 1, &count, &no_address, &inner);
  const bool result = is_dense(measure(inner));
  const int made_by = combiner_of(inner);
  const bool is_fortran_kind = made_by == MPI_COMBINER_F90_REAL || made_by == MPI_COMBINER_F90_COMPLEX ||
                               made_by == MPI_COMBINER_F90_INTEGER;
  if (made_by != MPI_COMBINER_NAMED && !is_fortran_kind) host.Type_free(&inner);
  return result;
}

int type_keyval() {
  static const int keyval = [] {
    int created = 0;
    const auto never_copy = [](MPI_Datatype, int, void*, void*, void*, int* flag) {
      return *flag = 0, MPI_SUCCESS;
    };
    const auto forget = [](MPI_Datatype, int, void* info, void*) {
      return delete static_cast<TypeInfo*>(info), MPI_SUCCESS;
    };
    check(host.Type_create_keyval(never_copy, forget, &created, nullptr), "MPI_Type_create_keyval");
    return created;
  }();
  return keyval;
}

int transfer_piece(bool packs, std::byte* user, int count, MPI_Datatype type, std::byte* packed,
                   uint64_t bytes) {
  const MPI_Comm self = runtime.quiet_self;
#if MPI_VERSION >= 4
  if (MPI_Count position = 0, size = static_cast<MPI_Count>(bytes);
      bytes > INT_MAX && host.Pack_c != nullptr) {
    return packs ? host.Pack_c(user, count, type, packed, size, &position, self)
                 : host.Unpack_c(packed, size, &position, user, count, type, self);
  }
#endif
  if (bytes > INT_MAX)
    throw Error("this MPI cannot pack a datatype of more than 2 GiB; disable colltool for this collective");
  int position = 0;
  return packs ? host.Pack(user, count, type, packed, static_cast<int>(bytes), &position, self)
               : host.Unpack(packed, static_cast<int>(bytes), &position, user, count, type, self);
}

void transfer(bool packs, uintptr_t user, uint64_t count, const TypeInfo& info, std::byte* packed) {
  if (count == 0 || info.size == 0) return;
  if (info.is_dense) {
    auto* memory = reinterpret_cast<std::byte*>(user);
    std::memcpy(packs ? packed : memory, packs ? memory : packed, count * info.size);
    return;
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
    code = transfer_piece(packs, reinterpret_cast<std::byte*>(user + done * info.extent),
                          static_cast<int>(elements), type, packed + done * info.size, elements * info.size);
  }
  if (is_bottom) host.Type_free(&type);
  check(code, packs ? "MPI_Pack" : "MPI_Unpack");
}

}  // namespace

void Predefined::add(MPI_Datatype type, std::initializer_list<reduce::Element> elements) {
  if (type == MPI_DATATYPE_NULL || find(type) != nullptr) return;
  size_t index = handle_index<index_bits>(type);
  while (types_[index].is_predefined) index = (index + 1) % types_.size();
  TypeInfo& info = types_[index] = measure(type);
  info.is_predefined = true;
  for (reduce::Element element : elements) {
    if (reduce::element_bytes(element) != info.size) continue;
    info.element = static_cast<int8_t>(element);
    if (info.is_dense && first_dense_type_[info.element] == nullptr) first_dense_type_[info.element] = &info;
  }
}

void Predefined::learn() {
  using enum reduce::Element;
  for (MPI_Datatype type : {MPI_DOUBLE, MPI_FLOAT, MPI_DOUBLE_PRECISION, MPI_REAL, MPI_REAL4, MPI_REAL8})
    add(type, {float32, float64});
  for (MPI_Datatype type : {MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_SHORT, MPI_SIGNED_CHAR, MPI_INT8_T,
                            MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_AINT, MPI_OFFSET, MPI_COUNT,
                            MPI_INTEGER, MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8}) {
    add(type, {int8, int16, int32, int64});
  }
  for (MPI_Datatype type : {MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT,
                            MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T}) {
    add(type, {uint8, uint16, uint32, uint64});
  }
  for (MPI_Datatype type :
       {MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX, MPI_COMPLEX,
        MPI_DOUBLE_COMPLEX, MPI_COMPLEX8, MPI_COMPLEX16}) {
    add(type, {complex_float, complex_double});
  }
  for (MPI_Datatype type : {MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX})
    add(type, {complex_long_double});
  for (MPI_Datatype type : {MPI_C_BOOL, MPI_CXX_BOOL}) add(type, {boolean});
  for (MPI_Datatype type : {MPI_2INT, MPI_2INTEGER}) add(type, {int_int});
  for (MPI_Datatype type : {MPI_2REAL, MPI_2DOUBLE_PRECISION}) add(type, {float_float, double_double});
  for (MPI_Datatype type : {MPI_CHAR, MPI_WCHAR, MPI_PACKED, MPI_CHARACTER, MPI_LOGICAL}) add(type, {});
  add(MPI_LONG_DOUBLE, {long_double});
  add(MPI_BYTE, {byte});
  add(MPI_FLOAT_INT, {float_int});
  add(MPI_DOUBLE_INT, {double_int});
  add(MPI_LONG_INT, {long_int});
  add(MPI_SHORT_INT, {short_int});
  add(MPI_LONG_DOUBLE_INT, {long_double_int});

  operations_ = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_LAND,   MPI_LOR,
                 MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
  for (int operation = 0; operation < reduce::operation_count; ++operation) {
    for (int element = 0; element < reduce::element_count; ++element) {
      kernels_[operation][element] = reduce::find_kernel(static_cast<reduce::Operation>(operation),
                                                         static_cast<reduce::Element>(element));
    }
  }
}

bool Predefined::find_handles(const colltool_reducer* kernel, uint64_t element_bytes, MPI_Op& op,
                              MPI_Datatype& type) const {
  for (int operation = 0; operation < reduce::operation_count; ++operation) {
    for (const TypeInfo* info : first_dense_type_) {
      if (info == nullptr || info->size != element_bytes || kernels_[operation][info->element] != kernel)
        continue;
      op = operations_[operation];
      type = info->type;
      return true;
    }
  }
  return false;
}

bool inspect_type(MPI_Datatype type, TypeInfo& info) {
  if (const TypeInfo* known = predefined.find(type)) return info = *known, true;
  if (type == MPI_DATATYPE_NULL) return false;
  static std::mutex mutex;  // Two threads must not both set the attribute, which frees the first's.
  std::unique_lock lock(mutex, std::defer_lock);
  for (int attempt = 0; attempt < 2; ++attempt) {
    TypeInfo* cached = nullptr;
    int found = 0;
    if (host.Type_get_attr(type, type_keyval(), &cached, &found) != MPI_SUCCESS) return false;
    if (found != 0) return info = *cached, true;
    if (attempt == 0) lock.lock();
  }
  char nothing = 0;
  int position = 0;
  if (host.Pack(&nothing, 0, type, &nothing, 1, &position, runtime.quiet_self) != MPI_SUCCESS) return false;
  info = measure(type);
  info.is_dense = is_dense(info);
  host.Type_set_attr(type, type_keyval(), new TypeInfo(info));
  return true;
}

void pack(const void* user, uint64_t count, const TypeInfo& type, std::byte* packed) {
  transfer(true, reinterpret_cast<uintptr_t>(user), count, type, packed);
}

void unpack(const std::byte* packed, void* user, uint64_t count, const TypeInfo& type) {
  transfer(false, reinterpret_cast<uintptr_t>(user), count, type, const_cast<std::byte*>(packed));
}

}  // namespace colltool::mpi
