// Each is caught by its PMPI_ name too, since a handle of ours must never reach the host's Wait or Test, even
// by way of a profiler or of a Fortran library that was loaded late.
#include "api/preload/request_calls.hpp"

#include "api/preload/entries.hpp"
#include "api/preload/own_requests.hpp"
#include "api/preload/yielding.hpp"
#include "mpi/errors.hpp"

namespace colltool::preload {

using namespace mpi;

namespace {

HandleRecord* open_record(const MPI_Request* request) {
  return request != nullptr ? request_table.find_open(*request) : nullptr;
}

HandleRecord* persistent_record(const MPI_Request* request) {
  return request != nullptr ? request_table.find_persistent(*request) : nullptr;
}

// A call with a missing output goes to the host, which refuses it.
template <typename... Outputs>
int count_if_given(int count, Outputs*... outputs) {
  return (... && (outputs != nullptr)) ? count : 0;
}

// These three serve the Test calls, and with `OnlyLooks` MPI_Request_get_status_any and its kin.
template <auto Function, bool OnlyLooks>
int test_any(const Host& following, int count, MPI_Request* requests, int* index, int* flag,
             MPI_Status* status) {
  OwnRequests own(count_if_given(count, index, flag), requests, OnlyLooks);
  if (own.is_empty()) return (following.*Function)(count, requests, index, flag, status);
  if (own.test() != 0) {
    *flag = 1;
    return own.deliver_any(index, status);
  }
  *index = MPI_UNDEFINED;
  const int code =
      own.has_others() ? (following.*Function)(count, requests, index, flag, status) : MPI_SUCCESS;
  if (*index == MPI_UNDEFINED) *flag = 0;
  return code;
}

template <auto Function, bool OnlyLooks>
int test_all(const Host& following, int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  OwnRequests own(count_if_given(count, flag), requests, OnlyLooks);
  if (own.is_empty()) return (following.*Function)(count, requests, flag, statuses);
  const auto ask_host = [&] { return (following.*Function)(count, requests, flag, statuses); };
  if (!own.test_all()) {
    const int code = own.has_others() ? own.while_pending(ask_host, statuses) : MPI_SUCCESS;
    *flag = 0;
    return code;
  }
  *flag = 1;
  const int code = own.has_others() ? ask_host() : MPI_SUCCESS;
  return *flag != 0 || code != MPI_SUCCESS ? own.deliver_all(code, statuses) : code;
}

template <auto Function, bool OnlyLooks>
int test_some(const Host& following, int count, MPI_Request* requests, int* finished, int* indexes,
              MPI_Status* statuses) {
  OwnRequests own(count_if_given(count, finished, indexes), requests, OnlyLooks);
  if (own.is_empty()) return (following.*Function)(count, requests, finished, indexes, statuses);
  own.test();
  *finished = 0;
  const int code =
      own.has_others() ? (following.*Function)(count, requests, finished, indexes, statuses) : MPI_SUCCESS;
  return own.deliver_some(code, finished, indexes, statuses);
}

// The program's array is constant.
template <auto Test, typename... Outputs>
int look_at_copy(const Host& following, int count, const MPI_Request* requests, Outputs... outputs) {
  std::vector<MPI_Request> copy(requests, requests != nullptr ? requests + std::max(count, 0) : nullptr);
  return Test(following, count, requests != nullptr ? copy.data() : nullptr, outputs...);
}

// Repeats a test of the array, if it has open requests of ours or the wait must yield. Else it calls
// `wait_on_host`.
template <typename Attempt>
int wait_by_tests(const Host& following, int count, MPI_Request* requests, Attempt attempt,
                  HostCall wait_on_host) {
  if (const OwnRequests own(count, requests); own.is_empty()) {
    if (!yields(following)) return wait_on_host();
    return yield_until(attempt);
  }
  while (true) {  // A test of ours yields where it should.
    int is_over = untouched;
    const int code = attempt(&is_over);
    if (code != MPI_SUCCESS || is_over != 0) return code;
  }
}

int waitany(const Host& following, int count, MPI_Request* requests, int* index, MPI_Status* status) {
  const auto wait_on_host = [&] { return following.Waitany(count, requests, index, status); };
  const auto attempt = [&](int* flag) {
    const int code = test_any<&Host::Testany, false>(host, count, requests, index, flag, status);
    // With no active request, MPICH fills in the status only in the blocking call.
    return code == MPI_SUCCESS && *flag == 1 && *index == MPI_UNDEFINED ? wait_on_host() : code;
  };
  return wait_by_tests(following, count, requests, attempt, wait_on_host);
}

int waitsome(const Host& following, int count, MPI_Request* requests, int* finished, int* indexes,
             MPI_Status* statuses) {
  const auto attempt = [&](int* flag) {
    const int code = test_some<&Host::Testsome, false>(host, count, requests, finished, indexes, statuses);
    *flag = code == MPI_SUCCESS && *finished != 0 ? 1 : 0;
    return code;
  };
  return wait_by_tests(following, count, requests, attempt,
                       [&] { return following.Waitsome(count, requests, finished, indexes, statuses); });
}

int get_status(const Host& following, MPI_Request request, int* flag, MPI_Status* status) {
  HandleRecord* record = flag != nullptr ? request_table.find_open(request) : nullptr;
  if (record == nullptr) return following.Request_get_status(request, flag, status);
  *flag = record->test() ? 1 : 0;
  if (*flag != 0) set_empty(status);
  return record->outcome.report();
}

// A collective cannot be cancelled. It goes on, as a message does that is past recall.
int cancel(const Host& following, MPI_Request* request) {
  return open_record(request) != nullptr ? MPI_SUCCESS : following.Cancel(request);
}

int request_free(const Host& following, MPI_Request* request) {
  if (HandleRecord* adopted = persistent_record(request)) request_table.drop(*adopted);
  HandleRecord* lent = open_record(request);
  if (lent == nullptr) return following.Request_free(request);
  request_table.drop(*lent);
  *request = MPI_REQUEST_NULL;
  return MPI_SUCCESS;
}

int start(const Host& following, MPI_Request* request) {
  HandleRecord* record = persistent_record(request);
  if (record == nullptr) return following.Start(request);
  const Request& own = *record->request;
  return guarded(own.communicator ? own.communicator->handle() : own.exact_sum->comm,
                 [&] { return request_table.start(*record); });
}

int startall(const Host& following, int count, MPI_Request* requests) {
  const std::span all(requests, requests != nullptr ? std::max(count, 0) : 0);
  if (std::ranges::none_of(
          all, [](MPI_Request request) { return request_table.find_persistent(request) != nullptr; }))
    return following.Startall(count, requests);
  for (MPI_Request& request : all) {
    if (const int code = start(following, &request)) return code;
  }
  return MPI_SUCCESS;
}

// Whether a call may concern a request of ours. Its first arguments are a handle's address, or an array.
template <typename... Rest>
bool may_be_ours(const MPI_Request* request, Rest... /*rest*/) {
  return request != nullptr && request_table.find(*request) != nullptr;
}
template <typename... Rest>
bool may_be_ours(int count, const MPI_Request* requests, Rest... /*rest*/) {
  for (int index = 0; requests != nullptr && index < count; ++index) {
    if (request_table.find(requests[index]) != nullptr) return true;
  }
  return false;
}

template <auto Work, typename... Given>
[[gnu::noinline]] int with_table(const Host& following, Given... given) {
  return guarded(MPI_COMM_NULL, [&] { return Work(following, given...); });
}

enum class Kind { wait, other, by_value };

template <Host& Following, auto Function, Kind K, auto Work, typename... Given>
int intercept(Given... given) {
  bool needs_work = request_table.is_in_use();
  if constexpr (K != Kind::by_value) needs_work = needs_work && may_be_ours(given...);
  if (needs_work || (K == Kind::wait && yields(Following))) return with_table<Work>(Following, given...);
  return (Following.*Function)(given...);
}

}  // namespace

bool yields(const Host& following) { return &following == &next && runtime.is_oversubscribed; }

int wait(const Host& following, MPI_Request* request, MPI_Status* status) {
  HandleRecord* record = open_record(request);
  if (record == nullptr)
    return yields(following) ? wait_yielding(request, status) : following.Wait(request, status);
  record->wait();
  set_empty(status);
  return request_table.close(*record, *request).report();
}

int test(const Host& following, MPI_Request* request, int* flag, MPI_Status* status) {
  HandleRecord* record = flag != nullptr ? open_record(request) : nullptr;
  if (record == nullptr) return following.Test(request, flag, status);
  *flag = record->test() ? 1 : 0;
  if (*flag == 0) return MPI_SUCCESS;
  set_empty(status);
  return request_table.close(*record, *request).report();
}

void add_request_calls(Entries& entries) {
#define COLLTOOL_ADD_REQUEST_CALL(name, kind, ...)                                \
  entries.add(#name, next.name, intercept<next, &Host::name, kind, __VA_ARGS__>); \
  entries.add("PMPI_" #name, next_pmpi.name, intercept<next_pmpi, &Host::name, kind, __VA_ARGS__>)
  COLLTOOL_ADD_REQUEST_CALL(Wait, Kind::wait, wait);
  COLLTOOL_ADD_REQUEST_CALL(Waitall, Kind::wait, waitall);
  COLLTOOL_ADD_REQUEST_CALL(Waitany, Kind::wait, waitany);
  COLLTOOL_ADD_REQUEST_CALL(Waitsome, Kind::wait, waitsome);
  COLLTOOL_ADD_REQUEST_CALL(Test, Kind::other, test);
  COLLTOOL_ADD_REQUEST_CALL(Testall, Kind::other, test_all<&Host::Testall, false>);
  COLLTOOL_ADD_REQUEST_CALL(Testany, Kind::other, test_any<&Host::Testany, false>);
  COLLTOOL_ADD_REQUEST_CALL(Testsome, Kind::other, test_some<&Host::Testsome, false>);
  COLLTOOL_ADD_REQUEST_CALL(Request_get_status, Kind::by_value, get_status);
  COLLTOOL_ADD_REQUEST_CALL(Request_get_status_all, Kind::other,
                            look_at_copy<test_all<&Host::Request_get_status_all, true>, int*, MPI_Status*>);
  COLLTOOL_ADD_REQUEST_CALL(
      Request_get_status_any, Kind::other,
      look_at_copy<test_any<&Host::Request_get_status_any, true>, int*, int*, MPI_Status*>);
  COLLTOOL_ADD_REQUEST_CALL(
      Request_get_status_some, Kind::other,
      look_at_copy<test_some<&Host::Request_get_status_some, true>, int*, int*, MPI_Status*>);
  COLLTOOL_ADD_REQUEST_CALL(Cancel, Kind::other, cancel);
  COLLTOOL_ADD_REQUEST_CALL(Request_free, Kind::other, request_free);
  COLLTOOL_ADD_REQUEST_CALL(Start, Kind::other, start);
  COLLTOOL_ADD_REQUEST_CALL(Startall, Kind::other, startall);
}

}  // namespace colltool::preload
