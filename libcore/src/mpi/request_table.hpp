// The MPI_Request handles that stand for requests of ours. Each is a real request of the host's that is never
// started, so it converts to and from Fortran like any other, and no request of the host's can equal it.
#pragma once

#include "mpi/request.hpp"

namespace colltool::mpi {

// Records are never freed, so a look-up takes no lock. There are as many as the host has had such handles.
struct HandleRecord {
  explicit HandleRecord(MPI_Request its_handle) : handle(its_handle) {}

  // These two advance an open request, and deliver its data once it has ended.
  bool test() {
    if (!has_ended && request->test()) note_end();
    return has_ended;
  }
  void wait(engine::Chore* chore = nullptr) {
    if (has_ended) return;
    request->wait(chore);
    note_end();
  }
  void note_end();
  // Gives the request's code. Our own failure goes through its communicator's error handler, which may throw.
  struct Outcome {
    int code = MPI_SUCCESS;
    std::shared_ptr<Communicator> failed_on;
    int report() const;
  };

  const MPI_Request handle;
  std::atomic<bool> is_open{false};        // from its start until a Wait or Test has told of its end
  std::atomic<bool> is_persistent{false};  // the handle is from the host's own MPI_..._init
  bool has_ended = false;
  Request* request = nullptr;  // owned, unless the C interface's persistent request was traded for the handle
  Outcome outcome;
  HandleRecord* next_in_bucket = nullptr;
  HandleRecord* next_idle = nullptr;
};

class RequestTable {
 public:
  bool has_open() const { return open_count_.load(std::memory_order_relaxed) != 0; }
  bool has_persistent() const { return persistent_count_.load(std::memory_order_relaxed) != 0; }
  bool is_in_use() const { return has_open() || has_persistent(); }

  // Null unless the handle is ours, or has been.
  HandleRecord* find(MPI_Request handle) const {
    HandleRecord* record = buckets_[handle_index<bucket_bits>(handle)].load(std::memory_order_acquire);
    while (record != nullptr && record->handle != handle) record = record->next_in_bucket;
    return record;
  }
  // Both are null for any other handle.
  HandleRecord* find_open(MPI_Request handle) const { return find_if(handle, &HandleRecord::is_open); }
  HandleRecord* find_persistent(MPI_Request handle) const {
    return find_if(handle, &HandleRecord::is_persistent);
  }

  // A handle for a request that has started, which it owns from now on unless it is persistent. Throws Error.
  MPI_Request lend(Request* request);
  // From now on, starts of the host's persistent request run ours instead.
  void adopt(MPI_Request handle, Request::Owner request);
  // Gives 0 or the host's code, and throws only before anything has started.
  int start(HandleRecord& record);
  // For a request that has ended. The program's handle becomes null unless it is persistent.
  HandleRecord::Outcome close(HandleRecord& record, MPI_Request& programs_handle);
  // The program has freed it. A persistent handle is the host's alone afterwards.
  void drop(HandleRecord& record);
  // Before MPI ends.
  void clear();

 private:
  static constexpr int bucket_bits = 16;  // MPICH has room for about four times as many requests.
  static constexpr size_t most_idle = 1024;

  HandleRecord* find_if(MPI_Request handle, std::atomic<bool> HandleRecord::*flag) const {
    HandleRecord* record = find(handle);
    return record != nullptr && (record->*flag).load(std::memory_order_relaxed) ? record : nullptr;
  }
  // At the lower thread levels the program makes one MPI call at a time.
  std::unique_lock<node::SpinLock> lock() {
    return runtime.is_thread_multiple ? std::unique_lock(lock_) : std::unique_lock<node::SpinLock>();
  }
  HandleRecord& record_for(MPI_Request handle);
  HandleRecord& open_idle();
  void mark_closed(HandleRecord& record);

  node::SpinLock lock_;  // for all changes
  std::atomic<size_t> open_count_{0};
  std::atomic<size_t> persistent_count_{0};
  HandleRecord* idle_ = nullptr;
  size_t idle_count_ = 0;
  std::vector<HandleRecord*>* all_ = nullptr;
  std::array<std::atomic<HandleRecord*>, 1 << bucket_bits> buckets_{};
};

extern constinit RequestTable request_table;

}  // namespace colltool::mpi
