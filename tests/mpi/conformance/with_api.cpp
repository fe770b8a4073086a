// The forms of the C API, and the cases that only it has.
#include <colltool/colltool.h>

#include <algorithm>
#include <deque>

#include "call.hpp"

namespace conformance {
namespace {

int dispatch(Call& call) {
  Side &send = call.send, &recv = call.recv;
  const MPI_Op op = call.op;
  const MPI_Comm on = call.spec.comm;
  const int root = call.spec.root;
  colltool_request* request = &call.api_request;
#define CONFORMANCE_API(name, ...)                                               \
  call.form == Form::api_blocking ? colltool_##name(__VA_ARGS__)                 \
  : call.form == Form::persistent ? colltool_##name##_init(__VA_ARGS__, request) \
                                  : colltool_i##name(__VA_ARGS__, request)
#define CONFORMANCE_API_CASE(Name, name, ...) \
  case Collective::name: return CONFORMANCE_API(name, __VA_ARGS__, on);
  switch (call.spec.collective) {
    CONFORMANCE_CALLS(CONFORMANCE_API_CASE, counts, displacements)
    case Collective::barrier: break;
  }
  return CONFORMANCE_API(barrier, on);
}

int class_of(int code) { return MPI_Error_class(code, &code), code; }

// Each rank starts the same persistent requests in an order of its own, and ends them in another.
const Case start_orders("start_orders", [] {
  std::deque<Call> calls;
  for (Collective collective : chosen_collectives()) {
    for (int bytes : {8, 70000})
      calls.emplace_back(varied(collective, comm, bytes, calls.size()), Form::persistent);
  }
  for (uint32_t round = 0; round < 4; ++round) {
    std::vector<colltool_request> requests;
    for (Call& call : calls) {
      call.refill(round + 100);
      requests.insert(requests.begin() + mix(rank + round, requests.size()) % (requests.size() + 1),
                      call.api_request);
    }
    const auto count = static_cast<int>(requests.size());
    require(colltool_startall(count, requests.data()) == MPI_SUCCESS, "colltool_startall failed");
    std::reverse(requests.begin(), requests.end());
    if (round == 1) {
      std::vector<MPI_Request> traded(count);
      for (int index = 0; index < count; ++index) colltool_request_to_mpi(&requests[index], &traded[index]);
      std::vector<MPI_Status> statuses(count);
      MPI_Waitall(count, traded.data(), statuses.data());
    } else if (round == 2) {
      for (colltool_request& request : requests) {
        for (int done = 0; done == 0;) colltool_test(&request, &done);
      }
    } else {
      require(colltool_waitall(count, requests.data()) == MPI_SUCCESS, "colltool_waitall failed");
    }
    require(std::count(requests.begin(), requests.end(), nullptr) == 0, "a persistent request became null");
    for (Call& call : calls) call.check(call.mistake().empty(), call.mistake());
  }
});

const Case api_misuse("api_misuse", [] {
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  require(class_of(colltool_comm_set_driver(comm, static_cast<colltool_driver>(9))) == MPI_ERR_ARG,
          "driver 9");
  require(class_of(colltool_ibarrier(comm, nullptr)) == MPI_ERR_ARG, "no place for the request");
  colltool_request request = COLLTOOL_REQUEST_NULL;
  int done = 0;
  require(colltool_test(&request, &done) == MPI_SUCCESS && done == 1, "a null request is not finished");
  colltool_barrier_init(comm, &request);
  require(colltool_wait(&request) == MPI_SUCCESS && request != nullptr, "waiting for an inactive request");
  colltool_start(&request);
  require(class_of(colltool_start(&request)) == MPI_ERR_REQUEST, "starting twice");
  require(class_of(colltool_request_free(&request)) == MPI_ERR_REQUEST, "freeing an active request");
  require(colltool_wait(&request) == MPI_SUCCESS, "the request did not survive the misuse");
  require(colltool_request_free(&request) == MPI_SUCCESS && request == nullptr, "freeing");
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
});

// For several nodes without MPI_THREAD_MULTIPLE.
const Case thread_driver_refused("thread_driver_refused", [] {
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const int code = colltool_comm_set_driver(comm, COLLTOOL_DRIVER_THREAD);
  require(class_of(code) == MPI_ERR_UNSUPPORTED_OPERATION, "the thread driver was not refused");
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
});

// The latest collective was served by the option `component`.
const Case last_choice("last_choice", [] {
  const char *component = "", *algorithm = "";
  colltool_comm_last_choice(comm, &component, &algorithm);
  require(component == option("component"), std::string("it was ") + component);
});

}  // namespace

bool has_api() { return true; }
void start_api() { colltool_init(); }

void set_driver(MPI_Comm on, const std::string& name) {
  const std::string names[] = {"auto", "manual", "thread", "grequest"};
  const auto driver =
      static_cast<colltool_driver>(std::find(std::begin(names), std::end(names), name) - names);
  require(colltool_comm_set_driver(on, driver) == MPI_SUCCESS, "the driver was refused");
}

void create_api_operation(Call& call) {
  colltool_op_create(call.function(), call.spec.element != Element::matrix, &call.op);
}

void free_api_operation(Call& call) { colltool_op_free(&call.op); }
void prepare_api(Call& call) { call.check(dispatch(call) == MPI_SUCCESS, "making the request failed"); }

int call_api(Call& call) {
  const int code = call.form == Form::persistent ? colltool_start(&call.api_request) : dispatch(call);
  if (code != MPI_SUCCESS || call.form != Form::traded) return code;
  return colltool_request_to_mpi(&call.api_request, &call.request);
}

int wait_api(Call& call) { return colltool_wait(&call.api_request); }
void free_api_request(Call& call) { colltool_request_free(&call.api_request); }

}  // namespace conformance
