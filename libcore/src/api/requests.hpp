// The C interface's view of a request.
#pragma once

#include "mpi/errors.hpp"
#include "mpi/request.hpp"

namespace colltool::mpi {

inline MPI_Comm comm_for_errors(const colltool_request* request) {
  return request != nullptr && *request != nullptr && (*request)->communicator
             ? (*request)->communicator->handle()
             : MPI_COMM_NULL;
}

// Null for a request that counts as finished.
inline Request* active_request(const colltool_request* request) {
  if (request == nullptr) throw MpiError(MPI_ERR_REQUEST, "the address of the request is null");
  return *request != nullptr && (*request)->is_active ? *request : nullptr;
}

}  // namespace colltool::mpi
