// What colltool needs to know about datatypes and predefined operations.
#pragma once

#include <array>
#include <climits>
#include <cstddef>
#include <cstdint>

#include "mpi/host.hpp"
#include "reduce/kernels.hpp"
#include "strided/type_map.hpp"

namespace colltool::mpi {

// Handles are integers in MPICH and pointers in Open MPI.
template <int Bits, typename Handle>
size_t handle_index(Handle handle, uint64_t multiplier = 0x9e3779b97f4a7c15) {
  uint64_t value = 0;
  if constexpr (std::is_pointer_v<Handle>) {
    value = reinterpret_cast<uintptr_t>(handle);
  } else {
    value = static_cast<uint32_t>(handle);
  }
  return value * multiplier >> (64 - Bits);
}

struct TypeInfo {
  MPI_Datatype type{};
  bool is_predefined = false;
  bool is_dense = false;    // any number of elements lie as they are packed, from the buffer's address
  bool is_one_run = false;  // one element's bytes lie in order, with no gap, from true_lower_bound
  int8_t element = -1;      // a reduce::Element, if there are kernels
  uint64_t size = 0;
  int64_t extent = 0;
  int64_t true_lower_bound = 0;
  int64_t true_extent = 0;
  strided::SharedMap map{};  // null if only the host MPI can pack it
};

class Predefined {
 public:
  // Once, after runtime.quiet_self is made, and before any look-up.
  void learn();

  const TypeInfo* find(MPI_Datatype type) const {
    const TypeInfo& entry = types_[handle_index<index_bits>(type, multiplier_)];
    return entry.type == type ? &entry : nullptr;
  }

  // A reduce::Operation, or -1.
  int operation(MPI_Op op) const {
    for (int index = 0; index < reduce::operation_count; ++index) {
      if (operations_[index] == op) return index;
    }
    return -1;
  }

  const colltool_reducer* kernel(MPI_Op op, const TypeInfo& type) const {
    const auto& of_element = kernels_[ptrdiff_t{type.element} + 1];
#pragma GCC unroll 12
    for (int index = 0; index < reduce::operation_count; ++index) {
      if (operations_[index] == op) return of_element[index];
    }
    return nullptr;
  }

  // The reverse: an operation and a dense type that do what the kernel does.
  bool find_handles(const colltool_reducer* kernel, uint64_t element_bytes, MPI_Op& op,
                    MPI_Datatype& type) const;

 private:
  static constexpr int index_bits = 8;
  using KernelRow = std::array<const colltool_reducer*, reduce::operation_count>;

  // The multiplier gives each type an entry of its own. A spare entry repeats a type that belongs elsewhere,
  // so it matches no handle.
  std::array<TypeInfo, 1 << index_bits> types_{};
  uint64_t multiplier_ = 0;
  std::array<MPI_Op, reduce::operation_count> operations_{};
  std::array<KernelRow, reduce::element_count + 1> kernels_{};  // from element -1, which has none
  std::array<const TypeInfo*, reduce::element_count> first_dense_type_{};
};

extern Predefined predefined;

// Null if the type is null or not committed. The answer lasts as long as the type.
const TypeInfo* inspect_unlisted_type(MPI_Datatype type);
inline const TypeInfo* inspect_type(MPI_Datatype type) {
  const TypeInfo* known = predefined.find(type);
  return known != nullptr ? known : inspect_unlisted_type(type);
}

// For messages.
std::string name_of_type(const TypeInfo& type);

// A count and a type for any number of bytes, with no need for MPI 4. A transfer that has started may
// outlast it. Throws Error.
class ByteSpan {
 public:
  explicit ByteSpan(uint64_t bytes) : count(static_cast<int>(bytes)) {
    if (bytes > INT_MAX) make_type(bytes);
  }
  ByteSpan(const ByteSpan&) = delete;
  ByteSpan& operator=(const ByteSpan&) = delete;
  ~ByteSpan() {
    if (type != MPI_BYTE) host.Type_free(&type);
  }

  int count;
  MPI_Datatype type = MPI_BYTE;

 private:
  void make_type(uint64_t bytes);
};

// Keeps a derived type usable although the program frees it.
class TypeHold {
 public:
  // Not by MPI_Type_dup, which would run the program's attribute callbacks.
  explicit TypeHold(MPI_Datatype type) {
    check(host.Type_contiguous(1, type, &duplicate_), "MPI_Type_contiguous");
    host.Type_commit(&duplicate_);
  }
  TypeHold(const TypeHold&) = delete;
  TypeHold& operator=(const TypeHold&) = delete;
  ~TypeHold() { host.Type_free(&duplicate_); }

  MPI_Datatype duplicate() const { return duplicate_; }

 private:
  MPI_Datatype duplicate_{};
};

}  // namespace colltool::mpi
