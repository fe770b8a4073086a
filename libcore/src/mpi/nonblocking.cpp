// Deciding and starting nonblocking and persistent calls.
#include "mpi/admission.hpp"
#include "mpi/errors.hpp"
#include "mpi/request.hpp"

namespace colltool::mpi {
namespace {

bool decide_run(Request& request, Communicator& communicator, bool must_progress, Outcome& outcome) {
  const colltool_driver driver = communicator.driver;
  const bool thread_may_call_mpi = communicator.context().agreement().has_thread_multiple;
  const bool needs_background =
      must_progress || driver == COLLTOOL_DRIVER_AUTO || driver == COLLTOOL_DRIVER_THREAD;
  const bool has_user_operation = request.uses_call && request.call.has_user_operation();
  const colltool_call& call = request.run.operands.call;
  outcome.bytes = message_size(call, communicator.shape.ranks);
  if (must_progress && driver == COLLTOOL_DRIVER_MANUAL) {
    outcome.native_reason = "manual progress cannot serve MPI's own nonblocking calls";
  } else if (must_progress && !communicator.context().agreement().has_polled_requests) {
    outcome.native_reason = "the MPI has no extended generalized requests";
  } else if (has_user_operation && !request.call.can_outlive_operation()) {
    outcome.native_reason = "only the host MPI can keep a user's operation alive";
  } else if (has_user_operation && needs_background && !thread_may_call_mpi) {
    outcome.native_reason = "a user's operation would need MPI_THREAD_MULTIPLE to run in the background";
  } else {
    const team::Occasion occasion{request.is_persistent, false, thread_may_call_mpi || !needs_background};
    outcome.decision = request.team->decide(call, occasion, request.run.method);
  }
  communicator.last_algorithm = outcome.decision.algorithm;
  if (outcome.decision.algorithm == nullptr) return request.team = nullptr, false;

  const bool calls_mpi = has_user_operation || request.run.method.plan;
  request.run.suits_background = driver != COLLTOOL_DRIVER_MANUAL && (thread_may_call_mpi || !calls_mpi);
  request.is_long = (request.uses_call ? request.call.local_bytes() : call.bytes) >= long_run_bytes;
  if (request.uses_call) request.call.hold_types();
  return true;
}

// Whether colltool may serve an admitted call, which `request` then describes.
bool describe_for(Request& request, const Arguments& a, Communicator* communicator, Outcome& outcome) {
  if (outcome.native_reason != nullptr) return false;
  request.uses_call = true;
  outcome.native_reason =
      request.call.describe(a, communicator->team().membership()->shape, request.run.operands);
  return outcome.native_reason == nullptr;
}

// The program may free its datatypes before a later start. MPI ignores some, and those may be garbage.
void hold_persistent_types(Request::Persistence& persistence) {
  Arguments& a = persistence.arguments;
  int rank = 0, is_inter = 0, peers = 0;
  host.Comm_rank(a.comm, &rank);
  host.Comm_test_inter(a.comm, &is_inter);
  (is_inter != 0 ? host.Comm_remote_size : host.Comm_size)(a.comm, &peers);
  Roles roles = roles_of(a.collective, a, a.root == (is_inter != 0 ? MPI_ROOT : rank));
  if (is_inter != 0 && has_root(a.collective)) {
    if (a.root == MPI_PROC_NULL) return;
    if (a.root == MPI_ROOT) (is_scatter(a.collective) ? roles.receives : roles.sends) = false;
  }
  const auto held = [&](MPI_Datatype type) {
    if (type == MPI_DATATYPE_NULL || predefined.find(type) != nullptr) return type;
    return persistence.held_types.emplace_back(type).duplicate();
  };
  for (Side* side : {&a.send, &a.recv}) {
    if (!is_reduction(a.collective) && !(side == &a.send ? roles.sends : roles.receives)) continue;
    if (a.collective != COLLTOOL_ALLTOALLW) {
      side->type = held(side->type);
    } else if (side->types != nullptr) {
      auto& list = persistence.held_type_lists.emplace_back(side->types, side->types + peers);
      std::ranges::transform(list, list.begin(), held);
      side->types = list.data();
    }
  }
}

int make_native_persistent(Request& request) {
  Request::Persistence& persistence = *request.persistence;
  const Arguments& a = persistence.arguments;
  // MPICH 4.0's persistent forms of these three deliver stale data.
  const bool is_trusted = a.collective != COLLTOOL_GATHER && a.collective != COLLTOOL_SCATTER &&
                          a.collective != COLLTOOL_ALLGATHER;
  if (host_has_mpi_4() && is_trusted)
    return call_native(a, Form::persistent, request.native_arrays, &request.native);
  const int code = host.Comm_dup(a.comm, &persistence.duplicate);
  if (code == MPI_SUCCESS) hold_persistent_types(persistence);
  return code;
}

void require_result(const colltool_request* result) {
  bind_host();
  if (result == nullptr) throw MpiError(MPI_ERR_ARG, "the address for the request is null");
}

}  // namespace

const char* driver_problem(Communicator& communicator, colltool_driver driver) {
  const Agreement& agreement = communicator.context().agreement();
  if (driver == COLLTOOL_DRIVER_GREQUEST && !agreement.has_polled_requests) {
    return "this MPI has no extended generalized requests; use the thread or the manual driver";
  }
  if (driver == COLLTOOL_DRIVER_THREAD && !agreement.has_thread_multiple &&
      communicator.team().membership()->facts.nodes > 1) {
    return "across nodes the progress thread calls MPI, so start MPI with MPI_Init_thread and "
           "MPI_THREAD_MULTIPLE";
  }
  return nullptr;
}

bool try_to_start(Request& request, Communicator& communicator, bool must_progress, Outcome& outcome) {
  request.team = &communicator.team();
  if (!decide_run(request, communicator, must_progress, outcome)) return false;
  request.launch(communicator);
  return true;
}

bool try_nonblocking(Request& request, const Arguments& a, bool must_progress, Outcome& outcome) {
  Communicator* communicator = admit(a, Form::nonblocking, outcome);
  const auto has_proxies = [&] { return communicator->context().agreement().has_polled_requests; };
  if (is_checked(communicator) && (!must_progress || has_proxies())) {
    request.diagnose(*communicator)
        .roll_call.emplace(*communicator,
                           signature_of(a, Form::nonblocking, communicator->team().membership()->shape));
  }
  if (!describe_for(request, a, communicator, outcome)) return false;
  if (!runtime.is_reporting && !runtime.is_diagnosing && has_proxies())
    communicator->quick_nonblocking |= 1U << a.collective;
  return try_to_start(request, *communicator, must_progress, outcome);
}

int start_nonblocking(const Arguments& a, colltool_request* result) noexcept {
  return guarded(a.comm, [&] {
    require_result(result);
    ReportedCall reported(a, Form::nonblocking);
    Request::Owner request = Request::make();
    if (!try_nonblocking(*request, a, /*must_progress=*/false, reported.outcome)) {
      if (const int code = call_native(a, Form::nonblocking, request->native_arrays, &request->native))
        return code;
      request->is_active = true;
    }
    *result = request.release();
    return MPI_SUCCESS;
  });
}

// Ranks may start persistent requests in any order, so each has a team, and so slots and tags, of its own.
int make_persistent(const Arguments& a, colltool_request* result) noexcept {
  return guarded(a.comm, [&] {
    require_result(result);
    Request::Owner request = Request::make();
    request->is_persistent = true;
    request->persistence = std::make_unique<Request::Persistence>();
    Request::Persistence& persistence = *request->persistence;
    persistence.arguments = a;
    Communicator* communicator = admit(a, Form::persistent, persistence.outcome);
    if (is_checked(communicator))
      RollCall::hold(*communicator,
                     signature_of(a, Form::persistent, communicator->team().membership()->shape));
    if (describe_for(*request, a, communicator, persistence.outcome)) {
      request->communicator = communicator->shared_from_this();
      persistence.team = communicator->make_independent_team();
      persistence.team->copy_forced_choice(communicator->team(), a.collective);
      request->team = persistence.team.get();
      decide_run(*request, *communicator, /*must_progress=*/false, persistence.outcome);
    }
    if (const int code = request->team == nullptr ? make_native_persistent(*request) : MPI_SUCCESS)
      return code;
    *result = request.release();
    return MPI_SUCCESS;
  });
}

}  // namespace colltool::mpi
