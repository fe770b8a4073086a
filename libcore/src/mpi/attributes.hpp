#pragma once

#include <atomic>
#include <mutex>

#include "mpi/runtime.hpp"

namespace colltool::mpi {

template <typename Handle>
int never_copy(Handle /*original*/, int /*keyval*/, void* /*extra*/, void* /*value*/, void* /*copy*/,
               int* flag) {
  *flag = 0;
  return MPI_SUCCESS;
}

// An attribute's key. MPI forgets its keys when its last Session ends, and may then start again.
class Keyval {
 public:
  // `create` takes the address for a new key, and gives MPI's code. Throws Error.
  template <typename Create>
  int get(Create create) {
    if (life_.load(std::memory_order_acquire) == runtime.life) return key_;
    const std::scoped_lock lock(mutex_);
    if (life_.load(std::memory_order_relaxed) != runtime.life)
      check(create(&key_), "making an attribute's key");
    life_.store(runtime.life, std::memory_order_release);
    return key_;
  }

 private:
  std::mutex mutex_;
  std::atomic<uintptr_t> life_{0};
  int key_ = 0;
};

}  // namespace colltool::mpi
