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

// While one lives, the program is back in a call that is timed.
class Visit {
 public:
  explicit Visit(team::Timing& timing) : timing_(timing.is_running() ? &timing : nullptr) {
    if (timing_ != nullptr) [[unlikely]]
      timing_->come_back(engine::system_clock().now());
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() {
    if (timing_ != nullptr) [[unlikely]]
      timing_->leave(engine::system_clock().now());
  }

 private:
  team::Timing* timing_;
};

bool has_ended(Request& request) {
  const team::Call& call = request.call;
  const bool is_held_back = call.inspection && !call.inspection->is_over();
  if (request.is_served) {
    if (call.is_done() || call.team->queue().test(call)) return !is_held_back;
    if (runtime.is_oversubscribed) sched_yield();
    return false;
  }
  if (runtime.is_active) runtime.process->engine.poll(/*is_foreground=*/true);
  if (is_held_back) return false;
  int done = 0;
  request.native_code = host.Test(&request.native, &done, MPI_STATUS_IGNORE);
  return done != 0 || request.native_code != MPI_SUCCESS;
}

int deliver_result(Request& request) {
  const Visit visit(request.call.timing);
  const std::unique_ptr<team::Inspection> inspection = std::move(request.call.inspection);
  if (request.is_served) {
    team::conclude(request.call, request.call.error(), inspection.get());
  } else if (request.native_code != MPI_SUCCESS) {
    return request.native_code;
  }
  if (request.exact_sum) request.exact_sum->finish();
  return MPI_SUCCESS;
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
  if (call.timing.is_running()) call.timing.finish();
  call.is_learning = false;
  exact_sum.reset();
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
  if (call.timing.is_running()) call.timing.finish();  // An earlier start has failed.
  if (const int code = exact_sum ? exact_sum->start(call, observer, is_served, native)
                                 : team::start(call, collective, call.form, observer, leave_to_host))
    return code;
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
  const Visit visit(call.timing);
  return has_ended(*this);
}

void Request::wait(engine::Chore* chore) {
  const Visit visit(call.timing);
  if (call.inspection) {
    call.inspection->begin_waiting();
    for (engine::Waiter waiter = call.team->queue().waiter(chore); !has_ended(*this);) waiter.pause();
  } else if (is_served) {
    if (!call.is_done()) call.team->queue().wait(call, chore);
  } else {
    while (!has_ended(*this)) {
      if (chore != nullptr) chore->run();
      if (runtime.is_oversubscribed) sched_yield();
    }
  }
}

int Request::conclude() {
  is_active = false;
  const int code = deliver_result(*this);
  if (call.timing.is_running()) call.timing.finish();
  return code;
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
  if (may_need_exact_sum(arguments) && runtime.is_active) {
    const team::Abilities& abilities = on != nullptr ? on->context().abilities() : runtime.process->abilities;
    request->exact_sum =
        CarriedSum::make(arguments, request->call, refusal, !must_progress || abilities.sees_completions);
  }
  if (!request->exact_sum)
    on != nullptr ? request->call.translate_any(arguments)
                  : request->call.translate_unserved(arguments, refusal);
  if (on == nullptr) return request;
  request->choose_background(*on, must_progress);
  // No MPI request could stand for a check of the call.
  if (must_progress && !on->context().abilities().sees_completions) request->call.team = nullptr;
  return request;
}

}  // namespace colltool::mpi
