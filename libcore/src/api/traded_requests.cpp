// colltool_request_to_mpi. Under the preload the request table gives the handle. Without it, MPI's Wait and
// Test calls would pass the table by.
#include <colltool/colltool.h>
#include <dlfcn.h>

#include "api/requests.hpp"
#include "base/installation.hpp"
#include "base/loaded_objects.h"
#include "mpi/errors.hpp"
#include "mpi/request_table.hpp"

using namespace colltool;
using namespace colltool::mpi;

namespace {

// Loads the preload late, and has it point the loaded objects' calls at itself.
void catch_request_calls() {
  static void* const preload =
      dlopen((install_prefix() + "/lib/libcolltool-pmpi.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  static std::atomic<unsigned long long> caught_generation{0};
  const unsigned long long generation = loader_generation();
  if (caught_generation == generation) return;
  auto* catch_requests =
      reinterpret_cast<bool (*)()>(preload != nullptr ? dlsym(preload, COLLTOOL_PRELOAD_MARK) : nullptr);
  if (catch_requests == nullptr || !catch_requests()) {
    throw MpiError(MPI_ERR_UNSUPPORTED_OPERATION,
                   "colltool cannot see MPI's Wait and Test calls; start the program with `colltool run`");
  }
  caught_generation = generation;
}

// MPICH polls its extended generalized requests itself, and so serves even a caller that has MPI_Wait from
// dlsym.
struct PolledRequest {
  static int query(void* state, MPI_Status* status) {
    host.Status_set_cancelled(status, 0);
    host.Status_set_elements(status, MPI_BYTE, 0);
    status->MPI_SOURCE = status->MPI_TAG = MPI_UNDEFINED;
    return static_cast<PolledRequest*>(state)->record.outcome.code;
  }
  // MPICH calls this with its lock held, so all that needs MPI is gone by then.
  static int free(void* state) {
    delete static_cast<PolledRequest*>(state);
    return MPI_SUCCESS;
  }
  static int cancel(void* /*state*/, int /*is_complete*/) { return MPI_SUCCESS; }
  // MPI polls finished requests again.
  static int poll(void* state, MPI_Status* /*status*/) {
    auto& self = *static_cast<PolledRequest*>(state);
    if (!self.record.has_ended && self.record.test()) self.complete();
    return MPI_SUCCESS;
  }
  // MPI_Waitall calls only this, and insists that it blocks.
  static int wait(int count, void** states, double /*timeout*/, MPI_Status* /*status*/) {
    for (void* state : std::span(states, count)) {
      auto& self = *static_cast<PolledRequest*>(state);
      if (self.record.has_ended) continue;
      self.record.wait();
      self.complete();
    }
    return MPI_SUCCESS;
  }
  void complete() {
    record.outcome.failed_on.reset();
    host.Grequest_complete(handle);
  }

  HandleRecord record{MPI_REQUEST_NULL};
  MPI_Request handle = MPI_REQUEST_NULL;
};

int handle_without_preload(Request* request, MPI_Request* handle) {
  using Polled = PolledRequest;
  using Start = int(decltype(&Polled::query), decltype(&Polled::free), decltype(&Polled::cancel),
                    decltype(&Polled::poll), decltype(&Polled::wait), void*, MPI_Request*);
  static auto* const start_polled = reinterpret_cast<Start*>(mpi_symbol("PMPIX_Grequest_start"));
  if (start_polled == nullptr) {
    if (!runtime.is_active) throw Error("colltool is not set up; call colltool_init first");
    catch_request_calls();
    *handle = request_table.lend(request);
    return MPI_SUCCESS;
  }
  auto* polled = new Polled;
  polled->record.request = request;
  const int code =
      start_polled(Polled::query, Polled::free, Polled::cancel, Polled::poll, Polled::wait, polled, handle);
  polled->handle = *handle;
  if (code == MPI_SUCCESS) Polled::poll(polled, nullptr);  // MPI_Request_get_status never polls.
  return code;
}

}  // namespace

int colltool_request_to_mpi(colltool_request* request, MPI_Request* mpi_request) {
  return guarded(comm_for_errors(request), [&] {
    if (mpi_request == nullptr) throw MpiError(MPI_ERR_ARG, "the address for the MPI request is null");
    Request* active = active_request(request);
    *mpi_request = MPI_REQUEST_NULL;
    if (active == nullptr) return MPI_SUCCESS;
    const bool is_persistent = active->is_persistent();
    if (runtime.is_active && runtime.process->abilities.sees_completions) {
      *mpi_request = request_table.lend(active);
    } else if (const int code = handle_without_preload(active, mpi_request)) {
      return code;
    }
    if (!is_persistent) *request = COLLTOOL_REQUEST_NULL;
    return MPI_SUCCESS;
  });
}
