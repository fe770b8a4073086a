#pragma once

#include "base/error.hpp"
#include "mpi/host.hpp"

namespace colltool::mpi {

// An error that the program is to get under a particular MPI error class. With no text, it has been told
// already.
struct MpiError : Error {
  MpiError(int error_class, const std::string& message) : Error(message), code(error_class) {}
  int code;
};

// The MPI error code for one of the engine's.
int code_of_run(int engine_error);

// Calls the communicator's error handler unless `code` is MPI_SUCCESS, and returns the code.
int raise(MPI_Comm comm, int code);

// In a catch block: says what went wrong, and returns its code.
int code_of_exception();

// No exception may cross into C.
template <typename Work>
int guarded(MPI_Comm comm, Work work) noexcept {
  try {
    return work();
  } catch (...) {
    return raise(comm, code_of_exception());
  }
}

}  // namespace colltool::mpi
