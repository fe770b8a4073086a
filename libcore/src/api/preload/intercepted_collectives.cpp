#include "api/preload/entries.hpp"
#include "mpi/blocking.hpp"
#include "mpi/proxy.hpp"
#include "mpi/quick_start.hpp"

namespace colltool::preload {
namespace {

using namespace mpi;

int start_in_full(const Arguments& arguments, MPI_Request* proxy, NativeCall native) {
  ReportedCall reported(arguments, Form::nonblocking);
  Request::Owner request = Request::make();
  if (!try_nonblocking(*request, arguments, /*must_progress=*/true, reported.outcome)) {
    if (const int code = native(); code != MPI_SUCCESS || !request->diagnosis) return code;
    request->native = *proxy;
    request->is_active = true;
  }
  return make_proxy(request.release(), proxy);
}

template <Collective C, auto Next, typename... Given>
int intercept_blocking(Given... given) {
  return serve_blocking<C>([](Given... all) { return (next.*Next)(all...); }, given...);
}

template <Collective C, auto Next, typename... Given>
int intercept_nonblocking(Given... given) {
  const Arguments a = arguments_of<C>(given...);
  MPI_Request* proxy = std::get<sizeof...(Given) - 1>(std::tuple(given...));
  const auto native = [&] { return (next.*Next)(given...); };
  if (proxy == nullptr) return native();
  return guarded(a.comm, [&] {
    Request::Owner request = start_quickly<C>(a);
    return request ? make_proxy(request.release(), proxy) : start_in_full(a, proxy, NativeCall(native));
  });
}

template <uint32_t Runtime::*Disabled>
bool may_serve() {
  return !runtime.is_active || runtime.is_reporting || runtime.is_diagnosing || runtime.*Disabled != ~0U;
}

}  // namespace

void add_collectives(Entries& entries) {
#define COLLTOOL_ADD_PAIR(ID, Blocking, Nonblocking)                                                    \
  entries.add(#Blocking, next.Blocking, intercept_blocking<COLLTOOL_##ID, &Host::Blocking>,             \
              may_serve<&Runtime::disabled_blocking>);                                                  \
  entries.add(#Nonblocking, next.Nonblocking, intercept_nonblocking<COLLTOOL_##ID, &Host::Nonblocking>, \
              may_serve<&Runtime::disabled_nonblocking>);
#define COLLTOOL_ADD(ID, Name, name) COLLTOOL_ADD_PAIR(ID, Name, I##name)
  COLLTOOL_ADD(BARRIER, Barrier, barrier)
  COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_ADD)
#if MPI_VERSION >= 4
#define COLLTOOL_ADD_WIDE(ID, Name, name) COLLTOOL_ADD_PAIR(ID, Name##_c, I##name##_c)
  COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_ADD_WIDE)
#endif
}

}  // namespace colltool::preload
