#include "mpi/split/split.hpp"

#include <colltool/api/split.h>

#include "base/notice.hpp"

namespace {

template <typename Split>
int split_through_host(const Split& split) noexcept {
  try {
    colltool::mpi::bind_host();
  } catch (const std::exception& error) {
    colltool::notice(error.what());
    return MPI_ERR_OTHER;
  }
  return split();
}

}  // namespace

int colltool_comm_split(MPI_Comm comm, const char* hint, int key, MPI_Comm* newcomm) {
  return split_through_host([&] { return colltool::mpi::comm_split_by_hint(comm, hint, key, newcomm); });
}

int colltool_comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* newcomm) {
  return split_through_host(
      [&] { return colltool::mpi::comm_split_type(comm, split_type, key, info, newcomm); });
}

const char* colltool_split_explanation(void) {
  const colltool::mpi::SplitOutcome& outcome = colltool::mpi::last_split_outcome();
  return (outcome.refusal.reason.empty() ? outcome.group_name : outcome.refusal.reason).c_str();
}
