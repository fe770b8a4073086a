#include "mpi/split/split.hpp"

#include <colltool/api/split.h>

#include "mpi/communicator.hpp"
#include "mpi/errors.hpp"

namespace {

// The new communicator is served like one from any constructor that the preload intercepts.
template <typename Split>
int split_and_adopt(MPI_Comm comm, const MPI_Comm* newcomm, const Split& split) {
  return colltool::mpi::guarded(comm, [&] {
    colltool::mpi::bind_host();
    if (const int code = split(); code != MPI_SUCCESS) return code;
    colltool::mpi::Communicator::note_child(comm, *newcomm);
    colltool::mpi::Communicator::prepare_new(*newcomm);
    return MPI_SUCCESS;
  });
}

}  // namespace

int colltool_comm_split(MPI_Comm comm, const char* hint, int key, MPI_Comm* newcomm) {
  return split_and_adopt(comm, newcomm,
                         [&] { return colltool::mpi::comm_split_by_hint(comm, hint, key, newcomm); });
}

int colltool_comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* newcomm) {
  return split_and_adopt(
      comm, newcomm, [&] { return colltool::mpi::comm_split_type(comm, split_type, key, info, newcomm); });
}

const char* colltool_split_explanation(void) {
  const colltool::mpi::SplitOutcome& outcome = colltool::mpi::last_split_outcome();
  return (outcome.refusal.reason.empty() ? outcome.group_name : outcome.refusal.reason).c_str();
}
