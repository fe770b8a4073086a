#include "api/preload/entries.hpp"
#include "mpi/blocking.hpp"
#include "mpi/request_table.hpp"

namespace colltool::preload {
namespace {

using namespace mpi;

int start_nonblocking(const Arguments& arguments, MPI_Request* handle, HostCall hand_to_host) {
  Communicator* known = Communicator::cached(arguments.comm);
  if (handle == nullptr ||
      (known != nullptr && known->call.team != nullptr && !may_need_exact_sum(arguments) &&
       known->skips_to_host(arguments.collective, /*is_blocking=*/false))) {
    return hand_to_host();
  }
  return guarded(arguments.comm, [&] {
    Communicator* on = nullptr;
    Request::Owner request = make_request(arguments, Form::nonblocking, /*must_progress=*/true, on);
    if (const int code = request->start(on, hand_to_host)) return code;
    if (!request->is_served && !request->needs_conclusion()) return MPI_SUCCESS;
    if (!request->is_served && !request->exact_sum) request->native = *handle;
    *handle = request_table.lend(request.release());
    return MPI_SUCCESS;
  });
}

// The host makes its request in any case. So it judges the arguments, and Open MPI's Fortran library, which
// writes into the request, finds the kind that it expects.
int make_persistent_beside_host(const Arguments& arguments, MPI_Request* handle, HostCall ask_host) {
  if (handle == nullptr || !runtime.is_active) return ask_host();
  return guarded(arguments.comm, [&] {
    Request::Owner request = bind_persistent(arguments, /*must_progress=*/true);
    if (const int code = ask_host()) return code;
    const bool is_observed =
        runtime.observer != nullptr && request->communicator && runtime.process->abilities.sees_completions;
    if (!request->is_served && !is_observed && !request->exact_sum) return MPI_SUCCESS;
    if (needs_host(*request)) request->native = *handle;
    request_table.adopt(*handle, std::move(request));
    return MPI_SUCCESS;
  });
}

template <Collective C, auto Next, typename... Given>
int intercept_blocking(Given... given) {
  return serve_blocking<C>([](Given... all) { return (next.*Next)(all...); }, given...);
}

template <Collective C, auto Next, typename... Given>
int intercept_nonblocking(Given... given) {
  note_caller();
  return start_nonblocking(arguments_of<C>(given...), last_of(given...),
                           [&] { return (next.*Next)(given...); });
}

template <Collective C, auto Next, typename... Given>
int intercept_persistent(Given... given) {
  note_caller();
  return make_persistent_beside_host(arguments_of<C>(given...), last_of(given...),
                                     [&] { return (next.*Next)(given...); });
}

// A wrapper that would only ever pass the call on is left out altogether.
template <Collective C, bool IsBlocking>
bool is_needed() {
  return runtime.world == nullptr || runtime.observer != nullptr ||
         (is_reduction(C) && runtime.sums_exactly) || !runtime.world->is_disabled(C, IsBlocking);
}

}  // namespace

void add_collectives(Entries& entries) {
#define COLLTOOL_ADD_FORM(ID, function, intercept, is_blocking)                    \
  entries.add(#function, next.function, intercept<COLLTOOL_##ID, &Host::function>, \
              is_needed<COLLTOOL_##ID, is_blocking>);
#define COLLTOOL_ADD_FORMS(ID, Blocking, Nonblocking, Persistent)  \
  COLLTOOL_ADD_FORM(ID, Blocking, intercept_blocking, true)        \
  COLLTOOL_ADD_FORM(ID, Nonblocking, intercept_nonblocking, false) \
  COLLTOOL_ADD_FORM(ID, Persistent, intercept_persistent, false)
#define COLLTOOL_ADD(ID, Name, name) COLLTOOL_ADD_FORMS(ID, Name, I##name, Name##_init)
#define COLLTOOL_ADD_WIDE(ID, Name, name) COLLTOOL_ADD_FORMS(ID, Name##_c, I##name##_c, Name##_init_c)
  COLLTOOL_COLLECTIVES(COLLTOOL_ADD)
  COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_ADD_WIDE)
}

}  // namespace colltool::preload
