#include "mpi/errors.hpp"

#include "base/notice.hpp"
#include "engine/transport.hpp"

namespace colltool::mpi {

int code_of_run(int engine_error) {
  if (engine_error != engine::direct_algorithm_failed) return engine_error;
  notice("error: the ranks of a collective gave different sizes; `colltool run --check` names them");
  return MPI_ERR_TRUNCATE;
}

int raise(MPI_Comm comm, int code) {
  int is_initialized = 0;
  int is_finalized = 0;
  if (code == MPI_SUCCESS || host.Initialized == nullptr) return code;
  host.Initialized(&is_initialized);
  host.Finalized(&is_finalized);
  if (is_initialized != 0 && is_finalized == 0)
    host.Comm_call_errhandler(comm != MPI_COMM_NULL ? comm : MPI_COMM_WORLD, code);
  return code;
}

int code_of_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return MPI_ERR_NO_MEM;
  } catch (const std::exception& error) {
    if (error.what()[0] != 0) notice(std::string("error: ") + error.what());
    const auto* classified = dynamic_cast<const MpiError*>(&error);
    return classified != nullptr ? classified->code : MPI_ERR_OTHER;
  }
}

}  // namespace colltool::mpi
