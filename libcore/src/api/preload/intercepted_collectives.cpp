#include "api/preload/entries.hpp"
#include "mpi/blocking.hpp"
#include "mpi/proxy.hpp"

namespace colltool::preload {
namespace {

using namespace mpi;

int start_with_proxy(const Arguments& arguments, MPI_Request* proxy, HostCall hand_to_host) {
  if (proxy == nullptr) return hand_to_host();
  return guarded(arguments.comm, [&] {
    Communicator* on = nullptr;
    Request::Owner request = make_request(arguments, Form::nonblocking, /*must_progress=*/true, on);
    if (const int code = request->start(on, hand_to_host)) return code;
    if (!request->is_served && !request->call.inspection) return MPI_SUCCESS;
    if (!request->is_served) request->native = *proxy;
    return make_proxy(request.release(), proxy);
  });
}

template <Collective C, auto Next, typename... Given>
int intercept_blocking(Given... given) {
  return serve_blocking<C>([](Given... all) { return (next.*Next)(all...); }, given...);
}

template <Collective C, auto Next, typename... Given>
int intercept_nonblocking(Given... given) {
  return start_with_proxy(arguments_of<C>(given...), std::get<sizeof...(Given) - 1>(std::tuple(given...)),
                          [&] { return (next.*Next)(given...); });
}

// A wrapper that would only ever pass the call on is left out altogether.
template <Collective C, bool IsBlocking>
bool is_needed() {
  return runtime.world == nullptr || runtime.observer != nullptr ||
         !runtime.world->is_disabled(C, IsBlocking);
}

}  // namespace

void add_collectives(Entries& entries) {
#define COLLTOOL_ADD_PAIR(ID, Blocking, Nonblocking)                                                    \
  entries.add(#Blocking, next.Blocking, intercept_blocking<COLLTOOL_##ID, &Host::Blocking>,             \
              is_needed<COLLTOOL_##ID, true>);                                                          \
  entries.add(#Nonblocking, next.Nonblocking, intercept_nonblocking<COLLTOOL_##ID, &Host::Nonblocking>, \
              is_needed<COLLTOOL_##ID, false>);
#define COLLTOOL_ADD(ID, Name, name) COLLTOOL_ADD_PAIR(ID, Name, I##name)
  COLLTOOL_COLLECTIVES(COLLTOOL_ADD)
#define COLLTOOL_ADD_WIDE(ID, Name, name) COLLTOOL_ADD_PAIR(ID, Name##_c, I##name##_c)
  COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_ADD_WIDE)
}

}  // namespace colltool::preload
