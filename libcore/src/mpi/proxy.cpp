#include "mpi/proxy.hpp"

#include "mpi/errors.hpp"

namespace colltool::mpi {
namespace {

// The requests whose proxies are not complete, by the proxy's handle.
class OpenProxies {
 public:
  bool is_empty() const { return count_.load(std::memory_order_relaxed) == 0; }

  void add(Request& request) {
    const auto held = lock();
    request.next_in_bucket = std::exchange(bucket_of(request.proxy), &request);
    count_.store(count_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  void remove(const Request& request) {
    const auto held = lock();
    link_to(request.proxy) = request.next_in_bucket;
    count_.store(count_.load(std::memory_order_relaxed) - 1, std::memory_order_relaxed);
  }

  Request* find(MPI_Request proxy) {
    if (is_empty()) return nullptr;
    const auto held = lock();
    return link_to(proxy);
  }

 private:
  static constexpr int bucket_bits = 16;  // MPICH has room for about four times as many requests.

  // At the lower thread levels the program makes one MPI call at a time.
  std::unique_lock<node::SpinLock> lock() {
    return runtime.is_thread_multiple ? std::unique_lock(lock_) : std::unique_lock<node::SpinLock>();
  }
  Request*& bucket_of(MPI_Request proxy) { return buckets_[handle_index<bucket_bits>(proxy)]; }
  Request*& link_to(MPI_Request proxy) {
    Request** link = &bucket_of(proxy);
    while (*link != nullptr && (*link)->proxy != proxy) link = &(*link)->next_in_bucket;
    return *link;
  }

  node::SpinLock lock_;
  std::atomic<size_t> count_{0};
  std::array<Request*, 1 << bucket_bits> buckets_{};
};

constinit OpenProxies open_proxies;

int concluded(Request& request) {
  return code_or_exception([&] { return request.conclude(); });
}

void complete(Request& request) {
  request.proxy_code = concluded(request);
  open_proxies.remove(request);
  // Not left to free_proxy: MPICH calls that with its lock held, and aborts if it calls MPI.
  if (!request.is_persistent()) request.release_holdings();
  host.Grequest_complete(request.proxy);
}

// MPI polls finished requests again, so these check first.
void test_request(Request& request) {
  if (request.is_active && request.test()) complete(request);
}

void wait_for_request(Request& request, engine::Chore* chore) {
  if (!request.is_active) return;
  request.wait(chore);
  complete(request);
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
  if (!request->is_active && !request->is_persistent()) Request::Recycler()(request);
  return MPI_SUCCESS;
}

int cancel_proxy(void* /*state*/, int /*is_complete*/) { return MPI_SUCCESS; }

int poll_proxy(void* state, MPI_Status* /*status*/) {
  test_request(*static_cast<Request*>(state));
  return MPI_SUCCESS;
}

// The host's MPI_Waitall calls only this, and insists that it blocks.
int wait_for_proxies(int count, void** states, double /*timeout*/, MPI_Status* /*status*/) {
  for (int index = 0; index < count; ++index)
    wait_for_request(*static_cast<Request*>(states[index]), nullptr);
  return MPI_SUCCESS;
}

}  // namespace

int make_proxy(Request* request, MPI_Request* proxy) {
  using StartExtended = int(decltype(&query_proxy), decltype(&free_proxy), decltype(&cancel_proxy),
                            decltype(&poll_proxy), decltype(&wait_for_proxies), void*, MPI_Request*);
  static auto* const start_extended = reinterpret_cast<StartExtended*>(mpi_symbol("PMPIX_Grequest_start"));
  if (start_extended == nullptr) {
    throw MpiError(MPI_ERR_UNSUPPORTED_OPERATION,
                   "this MPI has no extended generalized requests; use colltool_test or colltool_wait");
  }
  const bool has_ended_well = request->is_served && !request->call.inspection && request->call.is_done() &&
                              request->call.error() == 0;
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

bool has_open_proxies() { return !open_proxies.is_empty(); }
bool is_open_proxy(MPI_Request request) { return open_proxies.find(request) != nullptr; }

void test_proxy(MPI_Request proxy) {
  if (Request* request = open_proxies.find(proxy)) test_request(*request);
}

void wait_for_proxy(MPI_Request proxy, engine::Chore* chore) {
  if (Request* request = open_proxies.find(proxy)) wait_for_request(*request, chore);
}

}  // namespace colltool::mpi
