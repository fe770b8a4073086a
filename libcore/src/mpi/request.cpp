#include "mpi/request.hpp"

#include "base/per_thread.hpp"
#include "mpi/errors.hpp"
#include "team/start.hpp"

using namespace colltool;
using namespace colltool::mpi;

namespace {

struct RequestPool {
  std::array<std::unique_ptr<Request>, 32> idle;
  size_t count = 0;
};

// Whether waking the progress thread costs little beside the collective itself.
bool is_long(const team::Call& call) {
  constexpr uint64_t long_bytes = 512 << 10;
  const colltool_call& described = call.operands.call;
  const CollectiveTraits& traits = traits_of(described.collective);
  uint64_t bytes = described.bytes * (has_blocks(traits.send) || has_blocks(traits.recv) ? call.ranks : 1);
  for (const auto blocks : {sent_blocks(described, call.ranks), received_blocks(described, call.ranks)}) {
    uint64_t total = 0;
    for (const colltool_block& block : blocks) total += block.bytes;
    bytes = std::max(bytes, total);
  }
  return bytes >= long_bytes;
}

const char* why_not_in_background(const Call& call, const team::Abilities& abilities, colltool_driver driver,
                                  bool must_progress) {
  if (must_progress && driver == COLLTOOL_DRIVER_MANUAL)
    return "manual progress cannot serve MPI's own nonblocking calls";
  if (must_progress && !abilities.sees_completions)
    return "the preload does not see MPI's Wait and Test calls";
  if (driver != COLLTOOL_DRIVER_MANUAL && !abilities.progress_thread) return "there is no progress thread";
  // The preload sees MPI_Op_free.
  if (!must_progress && !call.can_outlive_operation())
    return "only the host MPI can keep a user's operation alive";
  if (call.has_user_operation() && !call.allows_messages && !call.defers_reduction)
    return team::needs_threads_for_operation;
  return nullptr;
}

}  // namespace

Request::Owner Request::make(Form form, Communicator* on) {
  RequestPool& pool = PerThread<RequestPool>::get();
  Owner request(pool.count != 0 ? pool.idle[--pool.count].release() : new Request);
  request->call.form = form;
  if (form == Form::persistent) request->persistence = std::make_unique<Persistence>();
  if (on == nullptr) return request;
  request->call.team = on->call.team;
  request->call.rank = on->call.rank;
  request->call.ranks = on->call.ranks;
  return request;
}

void Request::Recycler::operator()(Request* request) const {
  std::unique_ptr<Request> owned(request);
  if (request->is_persistent() && request->native != MPI_REQUEST_NULL) host.Request_free(&request->native);
  request->release_holdings();
  request->native = MPI_REQUEST_NULL;
  request->is_active = false;
  RequestPool& pool = PerThread<RequestPool>::get();
  if (pool.count != pool.idle.size()) pool.idle[pool.count++] = std::move(owned);
}

void Request::release_holdings() {
  call.inspection.reset();
  call.kept_binding.reset();
  call.clear();
  call.team = nullptr;
  native_reduction.reset();
  persistence.reset();  // Its team goes before the communicator's context.
  communicator.reset();
}

Request::Persistence::~Persistence() {
  if (duplicate != MPI_COMM_NULL) host.Comm_free(&duplicate);
}

void Request::choose_background(Communicator& on, bool must_progress) {
  using enum engine::Background;
  const team::Abilities& abilities = on.context().abilities();
  const bool needs_background =
      must_progress || on.driver == COLLTOOL_DRIVER_AUTO || on.driver == COLLTOOL_DRIVER_THREAD;
  call.allows_messages = abilities.threads_may_message || !needs_background;
  if (call.has_user_operation() && !call.allows_messages) call.try_to_defer_reduction();
  call.background = on.driver == COLLTOOL_DRIVER_MANUAL || !abilities.progress_thread ? none
                    : abilities.threads_may_message                                   ? any
                    : call.has_user_operation() && !call.defers_reduction             ? none
                                                                                      : without_messages;
  const bool is_disabled = on.context().is_disabled(call.operands.call.collective, /*is_blocking=*/false);
  if (const char* why = why_not_in_background(call, abilities, on.driver, must_progress)) {
    if (call.host_reason == nullptr) call.leave_to_host(is_disabled ? team::disabled_note : why);
  }
  if (call.host_reason == nullptr) call.hold_handles();
}

int Request::start(Communicator* on, HostCall hand_to_host) {
  is_served = true;
  const auto leave_to_host = [&] {
    is_served = false;
    return hand_to_host();
  };
  const Collective collective = call.operands.call.collective;
  team::Observer* observer = is_persistent() && !persistence->is_observed ? nullptr : runtime.observer;
  if (const int code = team::start(call, collective, call.form, observer, leave_to_host)) return code;
  is_active = true;
  if (on == nullptr) return MPI_SUCCESS;
  if (!is_persistent()) on->call.algorithm = call.algorithm;
  const bool is_pending = is_served && !call.is_done();
  if (!communicator && (is_pending || call.inspection || (is_served && call.error() != 0)))
    communicator = on->shared_from_this();
  // No peer can ring the doorbell for messages.
  if (is_pending && call.suits_background() &&
      (on->driver == COLLTOOL_DRIVER_THREAD || call.binding->plan ||
       (on->driver == COLLTOOL_DRIVER_AUTO && is_long(call)))) {
    on->context().progress_thread().wake();
  }
  return MPI_SUCCESS;
}

bool Request::test() {
  const bool is_held_back = call.inspection && !call.inspection->is_over();
  if (is_served) {
    if (call.is_done() || call.team->queue().test(call)) return !is_held_back;
    if (runtime.is_oversubscribed) sched_yield();
    return false;
  }
  if (runtime.is_active) runtime.process->engine.poll(/*is_foreground=*/true);
  if (is_held_back) return false;
  int done = 0;
  native_code = host.Test(&native, &done, MPI_STATUS_IGNORE);
  return done != 0 || native_code != MPI_SUCCESS;
}

void Request::wait(engine::Chore* chore) {
  if (call.inspection) {
    call.inspection->begin_waiting();
    for (engine::Waiter waiter = call.team->queue().waiter(chore); !test();) waiter.pause();
  } else if (is_served) {
    if (!call.is_done()) call.team->queue().wait(call, chore);
  } else {
    while (!test()) {
      if (chore != nullptr) chore->run();
      if (runtime.is_oversubscribed) sched_yield();
    }
  }
}

int Request::conclude() {
  is_active = false;
  const std::unique_ptr<team::Inspection> inspection = std::move(call.inspection);
  if (!is_served) return native_code;
  team::conclude(call, call.error(), inspection.get());
  return MPI_SUCCESS;
}

namespace colltool::mpi {

const char* driver_problem(Communicator& communicator, colltool_driver driver) {
  const team::Abilities& abilities = communicator.context().abilities();
  if (driver == COLLTOOL_DRIVER_THREAD && !abilities.threads_may_message &&
      communicator.team().membership()->facts.nodes > 1)
    return "across nodes the progress thread calls MPI, so start MPI with MPI_Init_thread and "
           "MPI_THREAD_MULTIPLE";
  return nullptr;
}

Request::Owner make_request(const Arguments& arguments, Form form, bool must_progress, Communicator*& on) {
  const auto [communicator, refusal] = Communicator::admit(arguments.comm, form == Form::persistent);
  on = communicator;
  Request::Owner request = Request::make(form, on);
  if (on == nullptr) {
    request->call.translate_unserved(arguments, refusal);
    return request;
  }
  request->call.translate_any(arguments);
  request->choose_background(*on, must_progress);
  // No MPI request could stand for a check of the call.
  if (must_progress && !on->context().abilities().sees_completions) request->call.team = nullptr;
  return request;
}

}  // namespace colltool::mpi
