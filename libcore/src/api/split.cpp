#include "mpi/split/split.hpp"

#include <colltool/api/split.h>

#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"

int colltool_comm_split(MPI_Comm comm, const char* hint, int key, MPI_Comm* newcomm) {
  using namespace colltool::mpi;
  const int binding_code = guarded(comm, [] {
    bind_host();
    return MPI_SUCCESS;
  });
  if (binding_code != MPI_SUCCESS) return binding_code;
  const int code = comm_split_by_hint(comm, hint, key, newcomm);
  if (comm == MPI_COMM_NULL || newcomm == nullptr) return code;
  return guarded(comm, [&] {
    // Also after a failure, which ranks that pass no hint do not share: all must count children alike.
    Communicator::note_child(comm, *newcomm);
    Communicator::prepare_new(*newcomm);
    return code;
  });
}

const char* colltool_split_explanation(void) {
  const colltool::mpi::SplitOutcome& outcome = colltool::mpi::last_split_outcome();
  return (outcome.refusal.reason.empty() ? outcome.group_name : outcome.refusal.reason).c_str();
}
