#include "api/requests.hpp"

#include <colltool/colltool.h>

#include <cstring>

using namespace colltool::mpi;

namespace {

int conclude_request(colltool_request* request) {
  const Request::Owner finished((*request)->is_persistent() ? nullptr : *request);
  return (finished ? std::exchange(*request, COLLTOOL_REQUEST_NULL) : *request)->conclude();
}

// Goes on after an error, and returns the first.
int for_each_request(int count, colltool_request* requests, int (*action)(colltool_request*)) {
  int first_code = MPI_SUCCESS;
  for (int index = 0; index < count; ++index) {
    const int code = action(requests != nullptr ? &requests[index] : nullptr);
    if (first_code == MPI_SUCCESS) first_code = code;
  }
  return first_code;
}

}  // namespace

int colltool_comm_set_driver(MPI_Comm comm, colltool_driver driver) {
  return guarded(comm, [&] {
    bind_host();
    unsigned number = 0;  // C lets it hold any number, which C++ may not read as an enumeration.
    std::memcpy(&number, &driver, sizeof driver);
    if (number > COLLTOOL_DRIVER_GREQUEST) throw MpiError(MPI_ERR_ARG, "there is no such driver");
    Communicator& communicator = Communicator::served(comm);
    if (const char* problem = driver_problem(communicator, driver))
      throw MpiError(MPI_ERR_UNSUPPORTED_OPERATION, problem);
    communicator.team().queue().drain();
    communicator.take_tags_early();
    communicator.driver = driver;
    return MPI_SUCCESS;
  });
}

int colltool_test(colltool_request* request, int* done) {
  return guarded(comm_for_errors(request), [&] {
    if (done == nullptr) throw MpiError(MPI_ERR_ARG, "the address for the flag is null");
    Request* active = active_request(request);
    *done = active == nullptr || active->test() ? 1 : 0;
    return active != nullptr && *done != 0 ? conclude_request(request) : MPI_SUCCESS;
  });
}

int colltool_wait(colltool_request* request) {
  return guarded(comm_for_errors(request), [&] {
    Request* active = active_request(request);
    if (active == nullptr) return MPI_SUCCESS;
    active->wait();
    return conclude_request(request);
  });
}

int colltool_waitall(int count, colltool_request requests[]) {
  return for_each_request(count, requests, colltool_wait);
}

int colltool_start(colltool_request* request) {
  return guarded(comm_for_errors(request), [&] {
    if (active_request(request) != nullptr || *request == nullptr) {
      throw MpiError(MPI_ERR_REQUEST, "only a persistent request that is not active can be started");
    }
    return (*request)->restart();
  });
}

int colltool_startall(int count, colltool_request requests[]) {
  return for_each_request(count, requests, colltool_start);
}

int colltool_request_free(colltool_request* request) {
  return guarded(comm_for_errors(request), [&] {
    if (active_request(request) != nullptr)
      throw MpiError(MPI_ERR_REQUEST, "an active collective cannot be freed; wait for it first");
    const Request::Owner freed(std::exchange(*request, COLLTOOL_REQUEST_NULL));
    return MPI_SUCCESS;
  });
}
