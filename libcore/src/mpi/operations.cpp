#include "mpi/operations.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include "base/buffer.hpp"
#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/per_thread.hpp"
#include "mpi/packing.hpp"
#include "mpi/runtime.hpp"

namespace colltool::mpi {
namespace {

struct PooledType {
  uint64_t element_bytes;
  const colltool_reducer* reducer;  // null while the type is free
};

struct HeldOperation {
  int holders = 0;
  bool is_freed = false;  // by the program
};

// So that a program that never calls colltool_op_create takes no lock in a blocking call.
std::atomic<bool> has_functions{false};

struct OperationTables {
  std::mutex mutex;
  std::map<MPI_Op, HeldOperation> held;
  std::map<std::pair<MPI_Op, MPI_Datatype>, bool> defined_by_host;
  std::map<MPI_Op, MPI_User_function*> functions;
  std::map<MPI_Datatype, PooledType> pool;
  std::array<std::optional<MPI_Op>, 2> pool_operations;  // by commutativity
};

OperationTables& operation_tables() {
  static auto& tables = *new OperationTables;  // Outlives exit handlers.
  return tables;
}

void apply_pooled(void* left, void* right_and_result, int* count, MPI_Datatype* type) {
  std::unique_lock lock(operation_tables().mutex);
  const PooledType pooled = operation_tables().pool[*type];
  lock.unlock();
  pooled.reducer->apply(pooled.reducer, right_and_result, left, right_and_result,
                        *count * pooled.element_bytes);
}

}  // namespace

void remember_function(MPI_Op op, MPI_User_function* function) {
  const std::scoped_lock lock(operation_tables().mutex);
  operation_tables().functions[op] = function;
  has_functions = true;
}

MPI_User_function* function_of(MPI_Op op) {
  if (!has_functions) return nullptr;
  const std::scoped_lock lock(operation_tables().mutex);
  const auto found = operation_tables().functions.find(op);
  return found != operation_tables().functions.end() ? found->second : nullptr;
}

int free_operation(MPI_Op* op, decltype(Host::Op_free) free_in_host) {
  if (op != nullptr) {
    OperationTables& tables = operation_tables();
    const std::scoped_lock lock(tables.mutex);
    tables.functions.erase(*op);  // The handle may come back as another operation.
    if (const auto held = tables.held.find(*op); held != tables.held.end()) {
      held->second.is_freed = true;
      *op = MPI_OP_NULL;
      return MPI_SUCCESS;
    }
  }
  return free_in_host(op);
}

bool host_reduces(MPI_Op op, const TypeInfo& type) {
  OperationTables& tables = operation_tables();
  const std::scoped_lock lock(tables.mutex);
  const auto [known, is_new] = tables.defined_by_host.try_emplace({op, type.type});
  if (is_new) {
    std::vector<std::byte> elements(2 * type.extent);
    const std::scoped_lock alone(runtime.quiet_self_collectives);
    known->second = host.Allreduce(elements.data(), &elements[type.extent], 1, type.type, op,
                                   runtime.quiet_self) == MPI_SUCCESS;
  }
  return known->second;
}

UserReducer::UserReducer() {
  apply = [](const colltool_reducer* base, void* to, const void* left, const void* right, size_t bytes) {
    auto& self = *static_cast<UserReducer*>(const_cast<colltool_reducer*>(base));
    constexpr uint64_t piece_bytes = 8 << 10;  // so that the copies stay in the first cache
    const uint64_t size = self.type_.size;
    const uint64_t most =
        std::max<uint64_t>(1, piece_bytes / std::max<uint64_t>(size, std::abs(self.type_.extent))) * size;
    try {
      for (uint64_t done = 0; done < bytes; done += most) {
        self.combine(static_cast<std::byte*>(to) + done, static_cast<const std::byte*>(left) + done,
                     static_cast<const std::byte*>(right) + done, std::min(most, bytes - done) / size);
      }
    } catch (const Error& error) {  // A reducer cannot return an error, and must not return garbage.
      notice(std::string("a reduction failed: ") + error.what());
      host.Abort(MPI_COMM_WORLD, 1);
    }
  };
}

void UserReducer::bind(MPI_Op op, const TypeInfo& type) {
  op_ = op;
  function_ = function_of(op);
  users_type_ = type.type;
  type_ = type;
}

void UserReducer::hold() {
  if (!type_.is_predefined) type_.type = hold_.emplace(users_type_).duplicate();
  if (outlives_operation()) return;
  const std::scoped_lock lock(operation_tables().mutex);
  ++operation_tables().held[op_].holders;
  holds_operation_ = true;
}

void UserReducer::release() {
  hold_.reset();
  if (!std::exchange(holds_operation_, false)) return;
  std::unique_lock lock(operation_tables().mutex);
  const auto held = operation_tables().held.find(op_);
  if (--held->second.holders != 0 || !operation_tables().held.extract(held).mapped().is_freed) return;
  lock.unlock();
  host.Op_free(&op_);
}

void UserReducer::call(const void* left, void* right_and_result, uint64_t count) const {
  int length = static_cast<int>(count);
  MPI_Datatype type = users_type_;
  if (function_ != nullptr) return function_(const_cast<void*>(left), right_and_result, &length, &type);
  check(host.Reduce_local(left, right_and_result, length, type, op_), "MPI_Reduce_local");
}

void UserReducer::combine(std::byte* to, const std::byte* left, const std::byte* right, uint64_t count) {
  struct Scratch {
    Buffer left, right;
  };
  Scratch& scratch = PerThread<Scratch>::get();  // Two levels of one call may reduce at once.
  constexpr uint64_t alignment = 64;             // as for the widest vector that a user's function may assume
  // The function may copy whole structs, gaps included, so there is room for whole extents too.
  const int64_t reach = static_cast<int64_t>(count - 1) * type_.extent;
  const int64_t lowest = type_.true_lower_bound + std::min<int64_t>(reach, 0) - std::abs(type_.extent);
  const uint64_t span = type_.true_extent + std::abs(reach) + 2 * std::abs(type_.extent);
  const auto laid_out = [&](Buffer& buffer, const std::byte* packed) {
    buffer.fit(span + alignment);
    auto* base = reinterpret_cast<std::byte*>(
        (reinterpret_cast<uintptr_t>(buffer.data()) - lowest + alignment - 1) & -alignment);
    unpack(packed, base, count, type_);
    return base;
  };
  // Some functions scribble on their first operand, which here may be a slot that other ranks read too.
  const std::byte* first = laid_out(scratch.left, left);
  const uint64_t natural_alignment = std::min(alignment, type_.size & -type_.size);
  if (type_.is_dense && reinterpret_cast<uintptr_t>(to) % natural_alignment == 0) {
    if (to != right) std::memcpy(to, right, count * type_.size);
    return call(first, to, count);
  }
  std::byte* second = laid_out(scratch.right, right);
  call(first, second, count);
  pack(second, count, type_, to);
}

NativeReduction::NativeReduction(const colltool_reducer* reducer, uint64_t element_bytes, bool commutative) {
  if (predefined.find_handles(reducer, element_bytes, op, type)) return;
  OperationTables& tables = operation_tables();
  const std::scoped_lock lock(tables.mutex);
  std::optional<MPI_Op>& shared = tables.pool_operations[commutative ? 1 : 0];
  if (!shared) check(host.Op_create(apply_pooled, commutative ? 1 : 0, &shared.emplace()), "MPI_Op_create");
  op = *shared;
  const auto is_free = [&](const auto& entry) {
    return entry.second.reducer == nullptr && entry.second.element_bytes == element_bytes;
  };
  if (const auto found = std::find_if(tables.pool.begin(), tables.pool.end(), is_free);
      found != tables.pool.end()) {
    type = found->first;
  } else {
    check(host.Type_contiguous(static_cast<int>(element_bytes), MPI_BYTE, &type), "MPI_Type_contiguous");
    check(host.Type_commit(&type), "MPI_Type_commit");
  }
  tables.pool[type] = {element_bytes, reducer};
  is_pooled_ = true;
}

NativeReduction::~NativeReduction() {
  const std::scoped_lock lock(operation_tables().mutex);
  if (is_pooled_) operation_tables().pool[type].reducer = nullptr;
}

void free_native_reductions() {
  OperationTables& tables = operation_tables();
  const std::scoped_lock lock(tables.mutex);
  tables.defined_by_host.clear();
  for (const auto& entry : std::exchange(tables.pool, {})) {
    MPI_Datatype type = entry.first;
    host.Type_free(&type);
  }
  for (std::optional<MPI_Op> op : std::exchange(tables.pool_operations, {})) {
    if (op) host.Op_free(&*op);
  }
}

}  // namespace colltool::mpi
