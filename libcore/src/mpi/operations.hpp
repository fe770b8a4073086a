// Users' operations as reducers, and reducers as MPI operations.
#pragma once

#include <optional>

#include "mpi/datatypes.hpp"

namespace colltool::mpi {

// The functions behind the operations from colltool_op_create.
void remember_function(MPI_Op op, MPI_User_function* function);
MPI_User_function* function_of(MPI_Op op);

// Frees the program's operation with `free_in_host`, or leaves that to the last pending call that uses it.
int free_operation(MPI_Op* op, decltype(Host::Op_free) free_in_host);

// Whether the host MPI defines a predefined operation on a predefined type.
bool host_reduces(MPI_Op op, const TypeInfo& type);

// Applies a user's operation, or one that only the host MPI has, to packed elements, laid out for it as its
// datatype says.
class UserReducer : public colltool_reducer {
 public:
  UserReducer();
  void bind(MPI_Op op, const TypeInfo& type);
  UserReducer(const UserReducer&) = delete;
  UserReducer& operator=(const UserReducer&) = delete;
  ~UserReducer() { release(); }

  // Whether it still works once the program has freed the operation without our seeing it.
  bool outlives_operation() const { return function_ != nullptr || predefined.operation(op_) >= 0; }
  // Keeps the operation and the type usable although the program frees them.
  void hold();
  void release();

 private:
  void combine(std::byte* to, const std::byte* left, const std::byte* right, uint64_t count);
  void call(const void* left, void* right_and_result, uint64_t count) const;

  MPI_Op op_{};
  MPI_User_function* function_ = nullptr;
  MPI_Datatype users_type_{};
  TypeInfo type_;
  std::optional<TypeHold> hold_;
  bool holds_operation_ = false;
};

// An operation and a datatype with which the host MPI does a reducer's work. They come from a pool.
class NativeReduction {
 public:
  NativeReduction(const colltool_reducer* reducer, uint64_t element_bytes, bool commutative);
  NativeReduction(const NativeReduction&) = delete;
  NativeReduction& operator=(const NativeReduction&) = delete;
  ~NativeReduction();

  MPI_Op op{};
  MPI_Datatype type{};

 private:
  bool is_pooled_ = false;
};

// Frees the pool, at MPI_Finalize.
void free_native_reductions();

}  // namespace colltool::mpi
