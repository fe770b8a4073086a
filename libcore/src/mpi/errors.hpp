#pragma once

#include <functional>
#include <new>

#include "base/error.hpp"
#include "mpi/host.hpp"

namespace colltool::mpi {

// An error that the program is to get under a particular MPI error class.
struct MpiError : Error {
  MpiError(int error_class, const std::string& message) : Error(message), code(error_class) {}
  int code;
};

// The engine's code for one of MPI's.
int engine_error_of(int code);

// Calls the communicator's error handler unless `code` is MPI_SUCCESS, and returns the code.
int raise(MPI_Comm comm, int code);

// In a catch block for Error or std::bad_alloc: says what went wrong, and returns its code.
int code_of_exception();

// What `work` gives, or the code of our own exception. Others are the program's, from its error handler or
// its operation, and pass on to its catch.
template <typename Work, typename OnFailure = std::identity>
[[gnu::always_inline]] inline int code_or_exception(Work&& work, OnFailure&& on_failure = {}) {
  int code = MPI_SUCCESS;
  try {
    return work();
  } catch (const Error&) {
    code = code_of_exception();
  } catch (const std::bad_alloc&) {
    code = code_of_exception();
  }
  return on_failure(code);
}

// The same, and our own failure goes through the communicator's error handler.
template <typename Work>
[[gnu::always_inline]] inline int guarded(MPI_Comm comm, Work&& work) {
  return code_or_exception(work, [comm](int code) { return raise(comm, code); });
}

}  // namespace colltool::mpi
