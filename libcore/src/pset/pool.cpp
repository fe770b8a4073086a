#include "pset/pool.hpp"

#include <sched.h>

#include <array>

#include "pset/agreement.hpp"

namespace colltool::pset {
namespace {

constexpr int meeting_tag = 30918;

// Those on which the ranks run now. Numbers of different hosts mix, which at worst leaves none free.
cpu_set_t busy_processors(MPI_Comm job) {
  cpu_set_t own{}, all{};
  if (const int processor = sched_getcpu(); processor >= 0) CPU_SET(processor, &own);
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(mpi::host.Iallreduce(&own, &all, sizeof all, MPI_BYTE, MPI_BOR, job, &request),
             "MPI_Iallreduce");
  wait_patiently(request);
  return all;
}

// pset-run holds a processor while it wakes a spare, so Linux often puts the spare beside a rank, and
// parts them only at a later tick. The binding stays as it was.
void step_aside(const cpu_set_t& busy, int position) {
  cpu_set_t allowed{}, chosen{};
  const int here = sched_getcpu();
  if (here < 0 || !CPU_ISSET(here, &busy) || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  std::vector<int> idle;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (CPU_ISSET(processor, &allowed) && !CPU_ISSET(processor, &busy)) idle.push_back(processor);
  }
  if (position >= std::ssize(idle)) return;
  CPU_SET(idle[position], &chosen);
  if (sched_setaffinity(0, sizeof chosen, &chosen) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

// MPICH has room for eight communicators at first, and then fills in a block of about a megabyte.
void prepare_for_growth() {
  std::array<MPI_Comm, 8> comms{};
  for (MPI_Comm& comm : comms) mpi::check(mpi::host.Comm_split(MPI_COMM_SELF, 0, 0, &comm), "MPI_Comm_split");
  for (MPI_Comm& comm : comms) mpi::host.Comm_free(&comm);
}

void await_joiners(MPI_Comm job, const std::vector<int>& joiners) {
  const cpu_set_t busy = busy_processors(job);
  int rank = 0;
  mpi::host.Comm_rank(job, &rank);
  std::vector<MPI_Request> requests(rank == 0 ? 2 * joiners.size() : 0);
  for (size_t at = 0; at < requests.size(); at += 2) {
    const int joiner = joiners[at / 2];
    mpi::check(
        mpi::host.Isend(&busy, sizeof busy, MPI_BYTE, joiner, meeting_tag, MPI_COMM_WORLD, &requests[at]),
        "MPI_Isend");
    mpi::check(mpi::host.Irecv(nullptr, 0, MPI_BYTE, joiner, meeting_tag, MPI_COMM_WORLD, &requests[at + 1]),
               "MPI_Irecv");
  }
  for (MPI_Request& request : requests) wait_patiently(request);
  std::array<int, 1> go_on{};
  broadcast(go_on, job);
}

void report_for_work(int leader, int position) {
  cpu_set_t busy{};
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(mpi::host.Irecv(&busy, sizeof busy, MPI_BYTE, leader, meeting_tag, MPI_COMM_WORLD, &request),
             "MPI_Irecv");
  wait_patiently(request);
  step_aside(busy, position);
  mpi::check(mpi::host.Isend(nullptr, 0, MPI_BYTE, leader, meeting_tag, MPI_COMM_WORLD, &request),
             "MPI_Isend");
  wait_patiently(request);
}

}  // namespace colltool::pset
