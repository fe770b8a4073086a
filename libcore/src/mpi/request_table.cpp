#include "mpi/request_table.hpp"

#include "mpi/errors.hpp"

namespace colltool::mpi {

constinit RequestTable request_table;

namespace {

// Under the table's lock, so it needs no atomic addition.
void add_to(std::atomic<size_t>& count, int change) {
  count.store(count.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
}

}  // namespace

void HandleRecord::note_end() {
  has_ended = true;
  outcome.code = code_or_exception([&] { return request->conclude(); });
  // The host has called the handler for a call of its own.
  if (outcome.code != MPI_SUCCESS && request->is_served) outcome.failed_on = request->communicator;
  if (!request->is_persistent()) Request::Recycler()(std::exchange(request, nullptr));
}

int HandleRecord::Outcome::report() const { return failed_on ? raise(failed_on->handle(), code) : code; }

HandleRecord& RequestTable::record_for(MPI_Request handle) {
  const auto held = lock();
  if (HandleRecord* known = find(handle)) return *known;
  if (all_ == nullptr) all_ = new std::vector<HandleRecord*>;
  HandleRecord* record = all_->emplace_back(new HandleRecord(handle));
  std::atomic<HandleRecord*>& bucket = buckets_[handle_index<bucket_bits>(handle)];
  record->next_in_bucket = bucket.load(std::memory_order_relaxed);
  bucket.store(record, std::memory_order_release);
  return *record;
}

HandleRecord& RequestTable::open_idle() {
  if (const auto held = lock(); idle_ != nullptr) {
    --idle_count_;
    add_to(open_count_, 1);
    return *std::exchange(idle_, idle_->next_idle);
  }
  MPI_Request handle = MPI_REQUEST_NULL;
  check(host.Recv_init(nullptr, 0, MPI_BYTE, 0, 0, runtime.quiet_self, &handle), "making a request");
  HandleRecord& record = record_for(handle);
  const auto held = lock();
  add_to(open_count_, 1);
  return record;
}

MPI_Request RequestTable::lend(Request* request) {
  HandleRecord& record = open_idle();
  record.request = request;
  record.has_ended = false;
  record.is_open.store(true, std::memory_order_relaxed);
  // Now, so that it goes back to the pool of the thread that will need the next.
  if (request->is_served && !request->call.inspection && request->call.is_done()) record.note_end();
  return record.handle;
}

void RequestTable::adopt(MPI_Request handle, Request::Owner request) {
  HandleRecord& record = record_for(handle);
  record.request = request.release();
  record.is_persistent.store(true, std::memory_order_relaxed);
  const auto held = lock();
  add_to(persistent_count_, 1);
}

int RequestTable::start(HandleRecord& record) {
  if (record.is_open)
    throw MpiError(MPI_ERR_REQUEST, "only a persistent request that is not active can be started");
  if (const int code = record.request->restart()) return code;
  record.has_ended = false;
  record.is_open.store(true, std::memory_order_relaxed);
  const auto held = lock();
  add_to(open_count_, 1);
  return MPI_SUCCESS;
}

void RequestTable::mark_closed(HandleRecord& record) {
  record.is_open.store(false, std::memory_order_relaxed);
  const bool is_lent = !record.is_persistent.load(std::memory_order_relaxed);
  if (is_lent) record.request = nullptr;
  {
    const auto held = lock();
    add_to(open_count_, -1);
    if (!is_lent) return;
    if (idle_count_ < most_idle) {
      ++idle_count_;
      record.next_idle = std::exchange(idle_, &record);
      return;
    }
  }
  MPI_Request surplus = record.handle;
  host.Request_free(&surplus);
}

HandleRecord::Outcome RequestTable::close(HandleRecord& record, MPI_Request& programs_handle) {
  HandleRecord::Outcome outcome = std::exchange(record.outcome, {});
  if (!record.is_persistent.load(std::memory_order_relaxed)) programs_handle = MPI_REQUEST_NULL;
  mark_closed(record);
  return outcome;
}

// Freeing an active collective is erroneous. Its peers still need it, so it goes on, and is never deleted.
void RequestTable::drop(HandleRecord& record) {
  const bool is_running = record.is_open && !record.test();
  const bool is_persistent = record.is_persistent;
  record.outcome = {};
  if (record.is_open) mark_closed(record);
  if (!is_persistent) return;
  Request* request = std::exchange(record.request, nullptr);
  request->native = MPI_REQUEST_NULL;
  if (!is_running) Request::Recycler()(request);
  record.is_persistent = false;
  const auto held = lock();
  add_to(persistent_count_, -1);
}

void RequestTable::clear() {
  if (all_ == nullptr) return;
  for (HandleRecord* record : *all_) {
    if (record->is_persistent && !record->is_open) drop(*record);
  }
  for (idle_count_ = 0; idle_ != nullptr; idle_ = idle_->next_idle) {
    MPI_Request handle = idle_->handle;
    host.Request_free(&handle);
  }
}

}  // namespace colltool::mpi
