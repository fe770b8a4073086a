#include "pset/agreement.hpp"

#include <chrono>
#include <thread>

namespace colltool::pset {
namespace {

template <typename Number, typename Numbers>
Numbers highest_of_each(const Numbers& own, MPI_Datatype type, MPI_Comm comm) {
  constexpr size_t number_bytes = sizeof(Number);
  Numbers highest{};
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(mpi::host.Iallreduce(&own, &highest, sizeof own / number_bytes, type, MPI_MAX, comm, &request),
             "MPI_Iallreduce");
  wait_patiently(request);
  return highest;
}

}  // namespace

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

void broadcast_list(std::vector<int>& values, MPI_Comm comm) {
  int count = static_cast<int>(values.size());
  broadcast({&count, 1}, comm);
  values.resize(count);
  if (count != 0) broadcast(values, comm);
}

int highest_of_all(int value, MPI_Comm comm) { return highest_of_each<int>(value, MPI_INT, comm); }

Meeting highest_of_all(const Meeting& own, MPI_Comm comm) {
  return highest_of_each<int64_t>(own, MPI_INT64_T, comm);
}

}  // namespace colltool::pset
