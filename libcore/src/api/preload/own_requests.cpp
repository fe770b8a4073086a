#include "api/preload/own_requests.hpp"

namespace colltool::preload {

using namespace mpi;

namespace {

// After any other error the host has completed nothing.
bool has_told_of_requests(int code) {
  int error_class = MPI_SUCCESS;
  if (code != MPI_SUCCESS) host.Error_class(code, &error_class);
  return error_class == MPI_SUCCESS || error_class == MPI_ERR_IN_STATUS;
}

}  // namespace

OwnRequests::OwnRequests(int count, MPI_Request* requests, bool only_looks)
    : requests_(requests, requests != nullptr ? std::max(count, 0) : 0), only_looks_(only_looks) {
  if (!request_table.is_in_use()) return;
  for (int index = 0; index < std::ssize(requests_); ++index) {
    HandleRecord* record = request_table.find(requests[index]);
    if (record == nullptr) continue;
    if (record->is_open.load(std::memory_order_relaxed)) {
      own_.push_back({index, record});
    } else if (record->is_persistent.load(std::memory_order_relaxed)) {
      inactive_.push_back({index, record});
    }
  }
  has_others_ = own_.size() != requests_.size();
  for (const Own& own : own_) requests[own.index] = MPI_REQUEST_NULL;
  for (const Own& own : inactive_) requests[own.index] = MPI_REQUEST_NULL;
}

OwnRequests::~OwnRequests() {
  for (const Own& own : inactive_) requests_[own.index] = own.record->handle;
  for (const Own& own : own_) {
    if (own.record != nullptr) requests_[own.index] = own.record->handle;
  }
}

// One test advances all of colltool's operations, so a long array costs little more than a short one.
size_t OwnRequests::test() {
  size_t ended = 0;
  bool has_polled = false;
  for (const Own& own : own_) {
    HandleRecord& record = *own.record;
    const bool needs_poll = !record.has_ended && record.request->waits_for_engine();
    if (needs_poll && std::exchange(has_polled, true)) continue;
    ended += record.test() ? 1 : 0;
  }
  return ended;
}

void OwnRequests::wait_all(engine::Chore* chore) {
  for (const Own& own : own_) own.record->wait(chore);
}

int OwnRequests::while_pending(HostCall test_all_on_host, MPI_Status* statuses) {
  struct EndlessReceive {
    explicit EndlessReceive(MPI_Request& its_place) : place(its_place) {
      constexpr int tag_never_sent = 1;
      check(host.Irecv(nullptr, 0, MPI_BYTE, 0, tag_never_sent, runtime.quiet_self, &place), "MPI_Irecv");
    }
    ~EndlessReceive() {
      host.Cancel(&place);
      host.Wait(&place, MPI_STATUS_IGNORE);
    }
    MPI_Request& place;
  } const endless(requests_[own_.front().index]);
  const int code = test_all_on_host();
  if (code == MPI_SUCCESS || statuses == MPI_STATUSES_IGNORE || statuses == nullptr) return code;
  for (const Own& own : own_) statuses[own.index].MPI_ERROR = MPI_ERR_PENDING;
  return code;
}

HandleRecord::Outcome OwnRequests::deliver(Own& own) {
  if (only_looks_) return own.record->outcome;
  requests_[own.index] = own.record->handle;
  return request_table.close(*std::exchange(own.record, nullptr), requests_[own.index]);
}

int OwnRequests::deliver_any(int* index, MPI_Status* status) {
  Own& first = *std::ranges::find_if(own_, [](const Own& own) { return own.record->has_ended; });
  *index = first.index;
  set_empty(status);
  return deliver(first).report();
}

template <typename PlaceOf>
int OwnRequests::deliver_ended(int hosts_code, MPI_Status* statuses, int hosts_statuses, PlaceOf place_of) {
  if (statuses == MPI_STATUSES_IGNORE) statuses = nullptr;
  const bool has_failure =
      std::ranges::any_of(own_, [](const Own& own) { return own.record->outcome.code != MPI_SUCCESS; });
  // MPI sets this field only when there is a failure to tell of.
  const bool sets_errors = statuses != nullptr && (has_failure || hosts_code != MPI_SUCCESS);
  for (int at = 0; sets_errors && hosts_code == MPI_SUCCESS && at < hosts_statuses; ++at)
    statuses[at].MPI_ERROR = MPI_SUCCESS;
  HandleRecord::Outcome first_failure;
  for (Own& own : own_) {
    if (!own.record->has_ended) continue;
    const int place = place_of(own.index);
    HandleRecord::Outcome outcome = deliver(own);
    if (statuses != nullptr) set_empty(&statuses[place]);
    if (sets_errors) statuses[place].MPI_ERROR = outcome.code;
    if (first_failure.code == MPI_SUCCESS) first_failure = std::move(outcome);
  }
  if (hosts_code != MPI_SUCCESS) return hosts_code;
  return first_failure.report() != MPI_SUCCESS ? static_cast<int>(MPI_ERR_IN_STATUS) : MPI_SUCCESS;
}

int OwnRequests::deliver_all(int hosts_code, MPI_Status* statuses) {
  if (!has_told_of_requests(hosts_code)) return hosts_code;
  return deliver_ended(hosts_code, statuses, static_cast<int>(requests_.size()),
                       [](int index) { return index; });
}

int OwnRequests::deliver_some(int hosts_code, int* finished, int* indexes, MPI_Status* statuses) {
  if (!has_told_of_requests(hosts_code)) return hosts_code;
  if (!has_others_ || *finished == MPI_UNDEFINED) *finished = 0;
  return deliver_ended(hosts_code, statuses, *finished, [&](int index) {
    indexes[*finished] = index;
    return (*finished)++;
  });
}

}  // namespace colltool::preload
