// Making and restarting persistent requests.
#include "mpi/errors.hpp"
#include "mpi/request.hpp"
#include "team/start.hpp"

namespace colltool::mpi {
namespace {

// The program may free its datatypes before a later start. MPI ignores some, and those may be garbage.
void hold_persistent_types(Request::Persistence& persistence) {
  Arguments& a = persistence.arguments;
  int rank = 0, is_inter = 0, peers = 0;
  host.Comm_rank(a.comm, &rank);
  host.Comm_test_inter(a.comm, &is_inter);
  (is_inter != 0 ? host.Comm_remote_size : host.Comm_size)(a.comm, &peers);
  Roles roles = roles_of(a, a.root == (is_inter != 0 ? MPI_ROOT : rank));
  if (is_inter != 0 && has_root(a.collective)) {
    if (a.root == MPI_PROC_NULL) return;
    if (a.root == MPI_ROOT) (is_scatter(a.collective) ? roles.receives : roles.sends) = false;
  }
  const auto held = [&](MPI_Datatype type) {
    if (type == MPI_DATATYPE_NULL || predefined.find(type) != nullptr) return type;
    return persistence.held_types.emplace_back(type).duplicate();
  };
  const auto hold_side = [&](MPI_Datatype& type, const MPI_Datatype*& types, int count) {
    if (a.collective != COLLTOOL_ALLTOALLW && a.collective != COLLTOOL_NEIGHBOR_ALLTOALLW) {
      type = held(type);
    } else if (types != nullptr) {
      auto& list = persistence.held_type_lists.emplace_back(types, types + count);
      std::ranges::transform(list, list.begin(), held);
      types = list.data();
    }
  };
  const auto neighborhood = is_among_neighbors(a.collective) ? Neighborhood::of(a.comm) : std::nullopt;
  if (is_among_neighbors(a.collective)) peers = 0;
  if (roles.sends && !is_reduction(a.collective))
    hold_side(a.send_type, a.send_types, neighborhood ? neighborhood->out.degree : peers);
  if (roles.receives || is_reduction(a.collective))
    hold_side(a.recv_type, a.recv_types, neighborhood ? neighborhood->in.degree : peers);
}

// MPICH 4.0's persistent forms of these three deliver stale data.
bool is_trusted_on_host(Collective c) {
  return c != COLLTOOL_GATHER && c != COLLTOOL_SCATTER && c != COLLTOOL_ALLGATHER;
}

int make_native_persistent(Request& request) {
  Request::Persistence& persistence = *request.persistence;
  const Arguments& a = persistence.arguments;
  if (host_has_mpi_4() && is_trusted_on_host(a.collective))
    return call_native(a, Form::persistent, request.native_arrays, &request.native);
  const int code = host.Comm_dup(a.comm, &persistence.duplicate);
  if (code == MPI_SUCCESS) hold_persistent_types(persistence);
  return code;
}

}  // namespace

// Ranks may start persistent requests in any order, so each has a team, and so slots and tags, of its own.
Request::Owner bind_persistent(const Arguments& arguments, bool must_progress) {
  Communicator* on = nullptr;
  Request::Owner request = make_request(arguments, Form::persistent, must_progress, on);
  Call& call = request->call;
  Request::Persistence& persistence = *request->persistence;
  persistence.arguments = arguments;
  if (on != nullptr) {
    if (runtime.observer != nullptr)
      runtime.observers->making_persistent(request->exact_sum ? request->exact_sum->asked : call);
    request->communicator = on->shared_from_this();
    persistence.is_observed = true;
    persistence.team = on->make_independent_team();
    persistence.team->copy_forced_choice(on->team(), arguments.collective);
    call.team = persistence.team.get();
  }
  // A trial of the host MPI needs its own persistent request.
  const bool may_learn =
      !request->exact_sum && is_trusted_on_host(arguments.collective) && (must_progress || host_has_mpi_4());
  request->is_served = team::bind_persistent(call, may_learn);
  if (request->exact_sum && !request->is_served) {
    // Split, so that the program's attribute callbacks do not run.
    check(host.Comm_split(arguments.comm, 0, 0, &persistence.duplicate), "MPI_Comm_split");
    request->exact_sum->comm = persistence.duplicate;
  }
  if (on != nullptr) on->call.algorithm = call.algorithm;
  return request;
}

int make_persistent(const Arguments& arguments, Request*& result) {
  Request::Owner request = bind_persistent(arguments, /*must_progress=*/false);
  if (const int code = needs_host(*request) ? make_native_persistent(*request) : MPI_SUCCESS) return code;
  result = request.release();
  return MPI_SUCCESS;
}

}  // namespace colltool::mpi

int colltool_request_object::restart() {
  using namespace colltool;
  return start(communicator.get(), [&] {
    if (persistence->duplicate == MPI_COMM_NULL) return mpi::host.Start(&native);
    mpi::Arguments on_duplicate = persistence->arguments;
    on_duplicate.comm = persistence->duplicate;
    return call_native(on_duplicate, Form::nonblocking, native_arrays, &native);
  });
}
