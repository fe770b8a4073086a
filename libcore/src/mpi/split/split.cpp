#include "mpi/split/split.hpp"

namespace colltool::mpi {

int comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* out) noexcept {
  return host.Comm_split_type(comm, split_type, key, info, out);
}

std::vector<uint64_t> level_keys() { return {}; }

}  // namespace colltool::mpi
