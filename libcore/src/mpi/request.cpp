#include "mpi/request.hpp"

#include <system_error>

#include "base/notice.hpp"
#include "mpi/errors.hpp"

using namespace colltool;
using namespace colltool::mpi;

namespace {

// Plain data, since requests are still made and freed while a process exits. What a thread leaves here
// when it ends is freed by the guard below.
struct RequestPool {
  std::array<Request*, 32> idle;
  size_t count;
};
thread_local RequestPool request_pool;

struct RequestPoolGuard {
  ~RequestPoolGuard() {
    while (request_pool.count != 0) delete request_pool.idle[--request_pool.count];
  }
};

}  // namespace

Request::Owner Request::make() {
  RequestPool& pool = request_pool;
  if (pool.count != 0) return Owner(pool.idle[--pool.count]);
  thread_local const RequestPoolGuard guard;
  return Owner(new Request);
}

void Request::Recycler::operator()(Request* request) const {
  if (request->is_persistent) {
    if (request->native != MPI_REQUEST_NULL) host.Request_free(&request->native);
    request->persistence.reset();  // Its team goes before the communicator's context.
    request->run.method = {};
  }
  request->release_holdings();
  request->is_persistent = request->is_active = false;
  RequestPool& pool = request_pool;
  if (pool.count == pool.idle.size()) return delete request;
  pool.idle[pool.count++] = request;
}

void Request::release_holdings() {
  if (std::exchange(uses_call, false)) call.clear();
  native_reduction.reset();
  diagnosis.reset();
  communicator.reset();
  team = nullptr;
}

Diagnosis& Request::diagnose(Communicator& on) {
  communicator = on.shared_from_this();
  if (!diagnosis) diagnosis = std::make_unique<Diagnosis>();
  return *diagnosis;
}

Request::Persistence::~Persistence() {
  if (duplicate != MPI_COMM_NULL) host.Comm_free(&duplicate);
}

void Request::launch(Communicator& on) {
  if (is_empty(run.operands.call) && !run.method.plan) {
    run.error = 0;
  } else {
    if (uses_call) call.pack(run.operands);
    // Persistent requests start in any order, and a user's operation cannot run in two threads at once.
    if (runtime.is_verifying && uses_call && !is_persistent && !call.has_user_operation())
      diagnose(on).opinion.emplace(on, run.operands, *on.last_algorithm);
    team->queue().submit(run);
  }
  is_active = true;
  const bool is_done = run.is_done.load(std::memory_order_acquire);
  if (!communicator && (!is_done || run.error != 0)) communicator = on.shared_from_this();
  if (is_done || !run.suits_background) return;
  try {
    const engine::ProgressThread& thread = on.context().progress_thread();
    // No peer can ring the doorbell for messages.
    if (on.driver == COLLTOOL_DRIVER_THREAD || run.method.plan ||
        (on.driver == COLLTOOL_DRIVER_AUTO && is_long))
      thread.wake();
  } catch (const std::system_error& error) {
    notice(std::string("warning: there is no progress thread, so nonblocking collectives move only in MPI's "
                       "Wait and Test calls: ") +
           error.what());
  }
}

int Request::restart() {
  Arguments& arguments = persistence->arguments;
  if (communicator) arguments.comm = communicator->handle();
  std::optional<ReportedCall> reported;
  if (communicator && persistence->outcome.bytes)
    reported.emplace(arguments, Form::persistent).outcome = persistence->outcome;
  if (team != nullptr) {
    launch(*communicator);
    return MPI_SUCCESS;
  }
  Arguments on_duplicate = arguments;
  on_duplicate.comm = persistence->duplicate;
  const int code = on_duplicate.comm == MPI_COMM_NULL
                       ? host.Start(&native)
                       : call_native(on_duplicate, Form::nonblocking, native_arrays, &native);
  is_active = code == MPI_SUCCESS;
  return code;
}

bool Request::test() {
  const bool is_held_back = diagnosis && !diagnosis->is_over();
  if (team != nullptr)
    return (run.is_done.load(std::memory_order_acquire) || team->queue().test(run)) && !is_held_back;
  if (runtime.is_active) runtime.engine->poll(/*is_foreground=*/true);
  if (is_held_back) return false;
  int done = 0;
  native_code = host.Test(&native, &done, MPI_STATUS_IGNORE);
  return done != 0 || native_code != MPI_SUCCESS;
}

void Request::wait() {
  if (diagnosis) {
    const auto since = std::chrono::steady_clock::now();
    for (engine::Waiter waiter = communicator->make_waiter(); !test(); waiter.pause()) {
      if (diagnosis->roll_call) diagnosis->roll_call->enforce_time_out(since);
    }
  } else if (team == nullptr) {
    while (!test()) {
      if (runtime.is_oversubscribed) sched_yield();
    }
  } else if (!run.is_done.load(std::memory_order_acquire)) {
    team->queue().wait(run);
  }
}

int Request::conclude() {
  is_active = false;
  if (team == nullptr) return native_code;
  if (run.error != 0) return code_of_run(run.error);
  if (diagnosis && diagnosis->opinion) diagnosis->opinion->compare();
  if (uses_call) call.unpack();
  return MPI_SUCCESS;
}
