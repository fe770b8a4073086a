#include <colltool/colltool.h>

#include "mpi/blocking.hpp"
#include "mpi/request.hpp"

using namespace colltool;
using namespace colltool::mpi;

namespace {

int call_host(const Arguments& arguments) {
  bind_host();
  ConvertedArrays arrays;
  return call_native(arguments, Form::blocking, arrays, nullptr);
}

template <Collective C, typename... Given>
int blocking_call(Given... given) {
  return serve_blocking<C>([](Given... all) { return call_host(arguments_of<C>(all...)); }, given...);
}

int call_with_request(const Arguments& arguments, Form form, colltool_request* result) {
  note_caller();
  return guarded(arguments.comm, [&] {
    bind_host();
    if (result == nullptr) throw MpiError(MPI_ERR_ARG, "the address for the request is null");
    if (form == Form::persistent) return make_persistent(arguments, *result);
    *result = COLLTOOL_REQUEST_NULL;
    Communicator* on = nullptr;
    Request::Owner request = make_request(arguments, form, /*must_progress=*/false, on);
    const int code = request->start(
        on, [&] { return call_native(arguments, form, request->native_arrays, &request->native); });
    if (code == MPI_SUCCESS) *result = request.release();
    return code;
  });
}

}  // namespace

#define COLLTOOL_DECLARED(name) WideTypes::name name,
#define COLLTOOL_PASSED(name) name,
#define COLLTOOL_DEFINE(ID, Name, name)                                                                   \
  int colltool_##name(COLLTOOL_PARAMETERS_##ID(COLLTOOL_DECLARED) MPI_Comm comm) {                        \
    return blocking_call<COLLTOOL_##ID>(COLLTOOL_PARAMETERS_##ID(COLLTOOL_PASSED) comm);                  \
  }                                                                                                       \
  int colltool_i##name(COLLTOOL_PARAMETERS_##ID(COLLTOOL_DECLARED) MPI_Comm comm,                         \
                       colltool_request* request) {                                                       \
    return call_with_request(arguments_of<COLLTOOL_##ID>(COLLTOOL_PARAMETERS_##ID(COLLTOOL_PASSED) comm), \
                             Form::nonblocking, request);                                                 \
  }                                                                                                       \
  int colltool_##name##_init(COLLTOOL_PARAMETERS_##ID(COLLTOOL_DECLARED) MPI_Comm comm,                   \
                             colltool_request* request) {                                                 \
    return call_with_request(arguments_of<COLLTOOL_##ID>(COLLTOOL_PARAMETERS_##ID(COLLTOOL_PASSED) comm), \
                             Form::persistent, request);                                                  \
  }
COLLTOOL_COLLECTIVES(COLLTOOL_DEFINE)
