#include "pset/pool.hpp"

#include <sched.h>

#include <algorithm>
#include <array>

#include "pset/agreement.hpp"
#include "topology/binding.hpp"

namespace colltool::pset {
namespace {

constexpr int meeting_tag = 30918;

// The one on which each rank runs now. Numbers of different nodes mix, which at worst leaves none free.
std::vector<int> busy_processors(MPI_Comm job) {
  int ranks = 0;
  mpi::host.Comm_size(job, &ranks);
  const int own = sched_getcpu();
  std::vector<int> all(ranks);
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(mpi::host.Iallgather(&own, 1, MPI_INT, all.data(), 1, MPI_INT, job, &request), "MPI_Iallgather");
  wait_patiently(request);
  return all;
}

// pset-run holds a processor while it wakes a spare, so Linux often puts the spare beside a rank, and
// parts them only at a later tick. The binding stays as it was.
void step_aside(std::vector<int> busy, int position) {
  std::ranges::sort(busy);
  const auto is_busy = [&](int processor) { return std::ranges::binary_search(busy, processor); };
  if (!is_busy(sched_getcpu())) return;
  const topology::Cpus allowed = topology::cpus_of_thread();
  topology::Cpus idle = allowed;
  std::erase_if(idle, is_busy);
  if (position < std::ssize(idle) && topology::bind_this_thread({idle[position]}))
    topology::bind_this_thread(allowed);
}

}  // namespace

// MPICH has room for eight communicators at first, and then fills in a block of about a megabyte.
void prepare_for_growth() {
  std::array<MPI_Comm, 8> comms{};
  for (MPI_Comm& comm : comms) mpi::check(mpi::host.Comm_split(MPI_COMM_SELF, 0, 0, &comm), "MPI_Comm_split");
  for (MPI_Comm& comm : comms) mpi::host.Comm_free(&comm);
}

void await_joiners(MPI_Comm job, const std::vector<int>& joiners) {
  const std::vector<int> busy = busy_processors(job);
  int rank = 0;
  mpi::host.Comm_rank(job, &rank);
  std::vector<MPI_Request> requests(rank == 0 ? 2 * joiners.size() : 0);
  for (size_t at = 0; at < requests.size(); at += 2) {
    const int joiner = joiners[at / 2];
    mpi::check(mpi::host.Isend(busy.data(), static_cast<int>(busy.size()), MPI_INT, joiner, meeting_tag,
                               MPI_COMM_WORLD, &requests[at]),
               "MPI_Isend");
    mpi::check(mpi::host.Irecv(nullptr, 0, MPI_BYTE, joiner, meeting_tag, MPI_COMM_WORLD, &requests[at + 1]),
               "MPI_Irecv");
  }
  for (MPI_Request& request : requests) wait_patiently(request);
  std::array<int, 1> go_on{};
  broadcast(go_on, job);
}

void report_for_work(int leader, int position) {
  int most_ranks = 0;
  mpi::host.Comm_size(MPI_COMM_WORLD, &most_ranks);
  std::vector<int> busy(most_ranks, -1);
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(mpi::host.Irecv(busy.data(), static_cast<int>(busy.size()), MPI_INT, leader, meeting_tag,
                             MPI_COMM_WORLD, &request),
             "MPI_Irecv");
  wait_patiently(request);
  step_aside(std::move(busy), position);
  mpi::check(mpi::host.Isend(nullptr, 0, MPI_BYTE, leader, meeting_tag, MPI_COMM_WORLD, &request),
             "MPI_Isend");
  wait_patiently(request);
}

}  // namespace colltool::pset
