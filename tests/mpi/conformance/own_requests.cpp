// MPI's calls on requests, where the requests are colltool's.
#include <sched.h>

#include <algorithm>
#include <array>
#include <deque>
#include <utility>

#include "call.hpp"

namespace conformance {
namespace {

// Rank 0's stays pending until `release`, since its peers start theirs only then.
class HeldSum {
 public:
  HeldSum() {
    if (rank == 0) start();
  }
  void release() {
    for (int peer = 1; rank == 0 && peer < ranks; ++peer)
      MPI_Send(nullptr, 0, MPI_INT, peer, release_tag, comm);
    if (rank == 0) return;
    MPI_Recv(nullptr, 0, MPI_INT, 0, release_tag, comm, MPI_STATUS_IGNORE);
    start();
  }
  void check() const { require(sum_ == ranks, "the sum is wrong"); }

  MPI_Request request = MPI_REQUEST_NULL;

 private:
  static constexpr int release_tag = 99;
  void start() { MPI_Iallreduce(MPI_IN_PLACE, &sum_, 1, MPI_INT, MPI_SUM, comm, &request); }
  int sum_ = 1;
};

// A pending collective is neither finished nor inactive, and keeps MPI_Testall from completing anything.
const Case pending_among_finished("pending_among_finished", [] {
  HeldSum sum;
  if (rank == 0) {
    int value = 0, flag = 1, index = 0, finished = -1;
    std::array<int, 3> indexes{};
    std::array<MPI_Status, 3> statuses{};
    std::array requests = {MPI_REQUEST_NULL, sum.request, MPI_REQUEST_NULL};
    MPI_Testany(3, requests.data(), &index, &flag, statuses.data());
    require(flag == 0 && index == MPI_UNDEFINED, "MPI_Testany took it for inactive");
    MPI_Testsome(3, requests.data(), &finished, indexes.data(), statuses.data());
    require(finished == 0, "MPI_Testsome took it for inactive");
    MPI_Irecv(&value, 1, MPI_INT, 0, 7, comm, &requests[2]);
    MPI_Send(&ranks, 1, MPI_INT, 0, 7, comm);
    const auto before = requests;
    MPI_Testall(3, requests.data(), &flag, statuses.data());
    require(flag == 0 && requests == before, "MPI_Testall completed a part");
    MPI_Waitany(3, requests.data(), &index, statuses.data());
    require(index == 2 && statuses[0].MPI_TAG == 7 && requests[1] == sum.request,
            "MPI_Waitany missed the message");
  }
  sum.release();
  int flag = 0;
  while (flag == 0) MPI_Request_get_status(sum.request, &flag, MPI_STATUS_IGNORE);
  sum.check();
  MPI_Status status{};
  MPI_Wait(&sum.request, &status);
  MPI_Test_cancelled(&status, &flag);
  require(flag == 0 && sum.request == MPI_REQUEST_NULL, "the request did not end as usual");
});

// As a profiler that stands before colltool calls them.
const Case profiling_names("profiling_names", [] {
  HeldSum sum;
  int flag = 0;
  if (rank == 0) PMPI_Test(&sum.request, &flag, MPI_STATUS_IGNORE);
  require(flag == 0, "PMPI_Test saw an end too early");
  sum.release();
  PMPI_Waitall(1, &sum.request, MPI_STATUSES_IGNORE);
  require(sum.request == MPI_REQUEST_NULL, "the request is left");
  sum.check();
});

// Both are erroneous, and must still leave the other ranks unharmed.
const Case cancelled_and_freed("cancelled_and_freed", [] {
  HeldSum cancelled;
  if (rank == 0) MPI_Cancel(&cancelled.request);
  cancelled.release();
  MPI_Wait(&cancelled.request, MPI_STATUS_IGNORE);
  cancelled.check();
  HeldSum freed;
  if (rank == 0) MPI_Request_free(&freed.request);
  freed.release();
  MPI_Wait(&freed.request, MPI_STATUS_IGNORE);
  if (rank != 0) freed.check();
  MPI_Barrier(comm);
});

// Rank 1 gives too little room, and must find that in the status of the right request.
const Case own_failure_in_status("own_failure_in_status", [] {
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  for (const bool by_waitsome : {false, true}) {
    std::array<int, 4> data{};
    std::array<MPI_Request, 2> requests{};
    std::array<MPI_Status, 2> statuses{};
    std::array<int, 2> indexes = {0, 1};
    MPI_Irecv(nullptr, 0, MPI_INT, rank, 0, comm, requests.data());
    MPI_Send(nullptr, 0, MPI_INT, rank, 0, comm);
    MPI_Ibcast(data.data(), rank == 1 ? 2 : 4, MPI_INT, 0, comm, &requests[1]);
    for (int flag = 0;
         flag == 0 && MPI_Request_get_status(requests[1], &flag, MPI_STATUS_IGNORE) == MPI_SUCCESS;)
      sched_yield();
    statuses[0].MPI_ERROR = -1;
    int finished = 2;
    int code = by_waitsome ? MPI_Waitsome(2, requests.data(), &finished, indexes.data(), statuses.data())
                           : MPI_Waitall(2, requests.data(), statuses.data());
    MPI_Error_class(code, &code);
    require(finished == 2 && indexes == std::array{0, 1} && requests[1] == MPI_REQUEST_NULL,
            "not both have ended");
    require(code == (rank == 1 ? MPI_ERR_IN_STATUS : MPI_SUCCESS), "the wait gave the wrong code");
    require(rank != 1 || (statuses[0].MPI_ERROR == MPI_SUCCESS && statuses[1].MPI_ERROR == MPI_ERR_TRUNCATE),
            "the statuses do not hold the failure");
  }
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
});

// Ranks start them in different orders, among persistent messages, and end them in turn by each kind of call.
const Case startall_mixed("startall_mixed", [] {
  std::deque<Call> calls;
  std::vector<MPI_Request> requests(2);
  int received = -1;
  MPI_Recv_init(&received, 1, MPI_INT, (rank + ranks - 1) % ranks, 0, comm, requests.data());
  MPI_Send_init(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, comm, &requests[1]);
  for (const int count : {1, 50000}) {
    for (const Collective collective : {Collective::allreduce, Collective::bcast, Collective::allgather})
      requests.push_back(
          calls.emplace_back(Spec{.collective = collective, .comm = comm, .count = count}, Form::init)
              .request);
  }
  std::vector<MPI_Request> order = requests;
  if (rank % 2 == 1) std::ranges::reverse(order);
  const std::vector<MPI_Request> handles = order;
  const auto count = static_cast<int>(order.size());
  std::vector<int> indexes(count);
  for (uint32_t round = 0; round < 4; ++round) {
    for (Call& call : calls) call.refill(round);
    MPI_Startall(count, order.data());
    int ended = 0, some = 0;
    if (round == 0) MPI_Waitall(ended = count, order.data(), MPI_STATUSES_IGNORE);
    while (round == 1 && (MPI_Waitany(count, order.data(), &some, MPI_STATUS_IGNORE), some != MPI_UNDEFINED))
      ++ended;
    while (round == 2 && (MPI_Waitsome(count, order.data(), &some, indexes.data(), MPI_STATUSES_IGNORE),
                          some != MPI_UNDEFINED))
      ended += some;
    for (; round == 3 && ended == 0; ended = some * count)
      MPI_Testall(count, order.data(), &some, MPI_STATUSES_IGNORE);
    require(ended == count && order == handles, "a request ended twice, never, or lost its handle");
    for (Call& call : calls) call.check(call.mistake().empty(), call.mistake());
    require(std::exchange(received, -1) == (rank + ranks - 1) % ranks, "the message is wrong");
  }
  MPI_Request_free(requests.data());
  MPI_Request_free(&requests[1]);
});

// The calls of MPI 4.1 that look at many and complete none.
const Case get_status_of_many("get_status_of_many", [] {
#if MPI_VERSION * 100 + MPI_SUBVERSION >= 401
  HeldSum sum;
  int flag = 1, index = 0, finished = -1;
  std::array<int, 2> indexes{};
  std::array requests = {MPI_REQUEST_NULL, sum.request};
  if (rank == 0) {
    MPI_Request_get_status_all(2, requests.data(), &flag, MPI_STATUSES_IGNORE);
    require(flag == 0, "it has ended too early");
    MPI_Request_get_status_any(2, requests.data(), &index, &flag, MPI_STATUS_IGNORE);
    MPI_Request_get_status_some(2, requests.data(), &finished, indexes.data(), MPI_STATUSES_IGNORE);
    require(flag == 0 && finished == 0, "it was taken for inactive");
  }
  sum.release();
  requests[1] = sum.request;
  for (flag = 0; flag == 0;) MPI_Request_get_status_all(2, requests.data(), &flag, MPI_STATUSES_IGNORE);
  sum.check();
  MPI_Request_get_status_any(2, requests.data(), &index, &flag, MPI_STATUS_IGNORE);
  MPI_Request_get_status_some(2, requests.data(), &finished, indexes.data(), MPI_STATUSES_IGNORE);
  require(flag == 1 && index == 1 && finished == 1 && indexes[0] == 1, "its end was missed");
  MPI_Wait(&sum.request, MPI_STATUS_IGNORE);
#endif
});

}  // namespace
}  // namespace conformance
