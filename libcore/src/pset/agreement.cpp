#include "pset/agreement.hpp"

#include <chrono>
#include <thread>

namespace colltool::pset {

void wait_patiently(MPI_Request& request) {
  constexpr uint64_t spins = 64, yields = 4000;
  for (uint64_t round = 0;; ++round) {
    int is_done = 0;
    mpi::check(mpi::host.Test(&request, &is_done, MPI_STATUS_IGNORE), "MPI_Test");
    if (is_done != 0) return;
    // Large transfers advance only within MPI, so the naps are short and leave room for many tests.
    if (round > yields && round % 32 == 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    } else if (round > spins) {
      std::this_thread::yield();
    }
  }
}

void broadcast(std::span<int> values, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(mpi::host.Ibcast(values.data(), static_cast<int>(values.size()), MPI_INT, 0, comm, &request),
             "MPI_Ibcast");
  wait_patiently(request);
}

int highest_of_all(int value, MPI_Comm comm) {
  int highest = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(mpi::host.Iallreduce(&value, &highest, 1, MPI_INT, MPI_MAX, comm, &request), "MPI_Iallreduce");
  wait_patiently(request);
  return highest;
}

}  // namespace colltool::pset
