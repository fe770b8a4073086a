#include "mpi/errors.hpp"

#include "base/notice.hpp"
#include "mpi/runtime.hpp"
#include "team/call.hpp"

namespace colltool::mpi {
namespace {

int class_of(const team::CallError& error) {
  switch (error.kind) {
    using enum team::CallError::Kind;
    case transport: return error.code != engine::size_mismatch ? error.code : MPI_ERR_TRUNCATE;
    case truncation: return MPI_ERR_TRUNCATE;
    case root: return MPI_ERR_ROOT;
    case arguments: return MPI_ERR_ARG;
    case operation: return MPI_ERR_OP;
    case count: return MPI_ERR_COUNT;
    case type: return MPI_ERR_TYPE;
    case wrong_result: return MPI_ERR_INTERN;
    case other: break;
  }
  return MPI_ERR_OTHER;
}

}  // namespace

int engine_error_of(int code) {
  int error_class = MPI_SUCCESS;
  if (code != MPI_SUCCESS) host.Error_class(code, &error_class);
  return error_class == MPI_ERR_TRUNCATE ? engine::size_mismatch : code;
}

int raise(MPI_Comm comm, int code) {
  if (code == MPI_SUCCESS || host.Initialized == nullptr) return code;
  if (has_world_model()) {
    host.Comm_call_errhandler(comm != MPI_COMM_NULL ? comm : MPI_COMM_WORLD, code);
  } else if (runtime.is_active && comm != MPI_COMM_NULL) {
    host.Comm_call_errhandler(comm, code);
  }
  return code;
}

int code_of_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return MPI_ERR_NO_MEM;
  } catch (const std::exception& error) {
    if (error.what()[0] != 0) notice(std::string("error: ") + error.what());
    if (const auto* failed = dynamic_cast<const team::CallError*>(&error)) return class_of(*failed);
    const auto* classified = dynamic_cast<const MpiError*>(&error);
    return classified != nullptr ? classified->code : MPI_ERR_OTHER;
  }
}

}  // namespace colltool::mpi
