#include "mpi/probation.hpp"

#include "mpi/datatypes.hpp"

namespace colltool::mpi {
namespace {

// One rank's block, or 0 where the ranks' blocks differ or the arguments are invalid.
uint64_t common_bytes(const Arguments& a) {
  if (a.collective == COLLTOOL_BARRIER || is_irregular(a.collective)) return 0;
  const bool is_sent = a.collective == COLLTOOL_GATHER
                           ? a.send != MPI_IN_PLACE
                           : a.collective == COLLTOOL_SCATTER && a.recv == MPI_IN_PLACE;
  const MPI_Count count = is_sent ? a.send_count : a.recv_count;
  const TypeInfo* type = count > 0 ? inspect_type(is_sent ? a.send_type : a.recv_type) : nullptr;
  return type != nullptr ? count * type->size : 0;
}

}  // namespace

bool Probation::leaves_to_host(const Arguments& arguments) {
  constexpr uint64_t long_bytes = 16 << 10;
  // Libraries differ on repeated neighbors, so one communicator must not mix theirs and ours.
  if (is_among_neighbors(arguments.collective) || common_bytes(arguments) >= long_bytes) {
    calls_left_ = 0;
    return false;
  }
  --calls_left_;
  return true;
}

}  // namespace colltool::mpi
