#include "mpi/proxy.hpp"

#include "mpi/errors.hpp"

namespace colltool::mpi {
namespace {

// The requests whose proxies are not complete, newest first.
class OpenProxies {
 public:
  void add(Request& request) {
    const auto held = lock();
    request.newer = nullptr;
    request.older = newest_.load(std::memory_order_relaxed);
    if (request.older != nullptr) request.older->newer = &request;
    newest_.store(&request, std::memory_order_relaxed);
  }

  void remove(Request& request) {
    const auto held = lock();
    if (request.older != nullptr) request.older->newer = request.newer;
    if (request.newer != nullptr) request.newer->older = request.older;
    if (request.newer == nullptr) newest_.store(request.older, std::memory_order_relaxed);
  }

  Request* find(MPI_Request proxy) {
    if (newest_.load(std::memory_order_relaxed) == nullptr) return nullptr;
    const auto held = lock();
    Request* request = newest_.load(std::memory_order_relaxed);
    while (request != nullptr && request->proxy != proxy) request = request->older;
    return request;
  }

 private:
  // At the lower thread levels the program makes one MPI call at a time.
  std::unique_lock<node::SpinLock> lock() {
    return runtime.is_thread_multiple ? std::unique_lock(lock_) : std::unique_lock<node::SpinLock>();
  }

  node::SpinLock lock_;
  std::atomic<Request*> newest_{nullptr};
};

OpenProxies open_proxies;

int concluded(Request& request) noexcept try { return request.conclude(); } catch (...) {
  return code_of_exception();
}

// MPI polls finished requests again, so this checks first.
void drive(Request& request, bool to_the_end) {
  if (!request.is_active) return;
  if (to_the_end) {
    request.wait();
  } else if (!request.test()) {
    return;
  }
  request.proxy_code = concluded(request);
  open_proxies.remove(request);
  // Not left to free_proxy: MPICH calls that with its lock held, and aborts if it calls MPI.
  if (!request.is_persistent) request.release_holdings();
  host.Grequest_complete(request.proxy);
}

int query_proxy(void* state, MPI_Status* status) {
  host.Status_set_cancelled(status, 0);
  host.Status_set_elements(status, MPI_BYTE, 0);
  status->MPI_SOURCE = status->MPI_TAG = MPI_UNDEFINED;
  return static_cast<Request*>(state)->proxy_code;
}

int free_proxy(void* state) {
  auto* request = static_cast<Request*>(state);
  // Freeing an active collective is erroneous; the run still uses the request, so it has to stay.
  if (!request->is_active && !request->is_persistent) Request::Recycler()(request);
  return MPI_SUCCESS;
}

int cancel_proxy(void* /*state*/, int /*is_complete*/) { return MPI_SUCCESS; }

int poll_proxy(void* state, MPI_Status* /*status*/) {
  drive(*static_cast<Request*>(state), false);
  return MPI_SUCCESS;
}

// MPI_Waitall calls only this.
int wait_for_proxies(int count, void** states, double /*timeout*/, MPI_Status* /*status*/) {
  for (int index = 0; index < count; ++index) drive(*static_cast<Request*>(states[index]), true);
  return MPI_SUCCESS;
}

}  // namespace

int make_proxy(Request* request, MPI_Request* proxy) {
  using StartExtended = int(decltype(&query_proxy), decltype(&free_proxy), decltype(&cancel_proxy),
                            decltype(&poll_proxy), decltype(&wait_for_proxies), void*, MPI_Request*);
  static auto* const start_extended = reinterpret_cast<StartExtended*>(host_symbol("PMPIX_Grequest_start"));
  if (start_extended == nullptr) {
    throw MpiError(MPI_ERR_UNSUPPORTED_OPERATION,
                   "this MPI has no extended generalized requests; use colltool_test or colltool_wait");
  }
  const bool has_ended_well = request->team != nullptr && !request->diagnosis &&
                              request->run.is_done.load(std::memory_order_acquire) && request->run.error == 0;
  if (has_ended_well) {  // The cheapest finished request that MPI has.
    const int code = concluded(*request);
    free_proxy(request);
    return code != MPI_SUCCESS
               ? code
               : host.Isend(nullptr, 0, MPI_BYTE, MPI_PROC_NULL, 0, runtime.quiet_self, proxy);
  }

  const int code =
      start_extended(query_proxy, free_proxy, cancel_proxy, poll_proxy, wait_for_proxies, request, proxy);
  if (code != MPI_SUCCESS) return code;
  request->proxy = *proxy;
  open_proxies.add(*request);
  return MPI_SUCCESS;
}

void test_proxy(MPI_Request proxy) noexcept {
  if (Request* request = open_proxies.find(proxy)) drive(*request, false);
}

void wait_for_proxy(MPI_Request proxy) noexcept {
  if (Request* request = open_proxies.find(proxy)) drive(*request, true);
}

}  // namespace colltool::mpi
