// What colltool needs to know about datatypes and predefined operations.
#pragma once

#include <array>
#include <cstdint>

#include "mpi/host.hpp"
#include "reduce/kernels.hpp"

namespace colltool::mpi {

// Handles are integers in MPICH and pointers in Open MPI.
template <int Bits, typename Handle>
size_t handle_index(Handle handle) {
  uint64_t value = 0;
  if constexpr (std::is_pointer_v<Handle>) {
    value = reinterpret_cast<uintptr_t>(handle);
  } else {
    value = static_cast<uint32_t>(handle);
  }
  return value * 0x9e3779b97f4a7c15 >> (64 - Bits);
}

struct TypeInfo {
  MPI_Datatype type{};
  bool is_predefined = false;
  bool is_dense = false;  // any number of elements lie in memory just as they are packed
  int8_t element = -1;    // a reduce::Element, if there are kernels
  uint64_t size = 0;
  int64_t extent = 0;
  int64_t true_lower_bound = 0;
  int64_t true_extent = 0;
};

class Predefined {
 public:
  // Once, after MPI_Init.
  void learn();

  const TypeInfo* find(MPI_Datatype type) const {
    for (size_t index = handle_index<index_bits>(type);; index = (index + 1) % types_.size()) {
      if (!types_[index].is_predefined) return nullptr;
      if (types_[index].type == type) return &types_[index];
    }
  }

  // A reduce::Operation, or -1.
  int operation(MPI_Op op) const {
    for (int index = 0; index < reduce::operation_count; ++index) {
      if (operations_[index] == op) return index;
    }
    return -1;
  }

  const colltool_reducer* kernel(MPI_Op op, const TypeInfo& type) const {
    const int index = operation(op);
    return index >= 0 && type.element >= 0 ? kernels_[index][type.element] : nullptr;
  }

  // The reverse: an operation and a dense type that do what the kernel does.
  bool find_handles(const colltool_reducer* kernel, uint64_t element_bytes, MPI_Op& op,
                    MPI_Datatype& type) const;

 private:
  static constexpr int index_bits = 8;
  void add(MPI_Datatype type, std::initializer_list<reduce::Element> elements);

  std::array<TypeInfo, 1 << index_bits> types_{};
  std::array<MPI_Op, reduce::operation_count> operations_{};
  std::array<std::array<const colltool_reducer*, reduce::element_count>, reduce::operation_count> kernels_{};
  std::array<const TypeInfo*, reduce::element_count> first_dense_type_{};
};

extern Predefined predefined;

// False if the type is null or not committed.
bool inspect_type(MPI_Datatype type, TypeInfo& info);

// Between `count` elements at `user`, which may be MPI_BOTTOM, and their packed bytes. They throw Error.
void pack(const void* user, uint64_t count, const TypeInfo& type, std::byte* packed);
void unpack(const std::byte* packed, void* user, uint64_t count, const TypeInfo& type);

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
