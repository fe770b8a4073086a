// Many requests at once, and every way to complete them.
#include <sched.h>

#include <algorithm>
#include <deque>
#include <thread>

#include "call.hpp"

namespace conformance {
namespace {

// Takes one step towards completing all, in the way with this number.
void complete_some(int way, std::vector<MPI_Request>& requests, std::vector<MPI_Status>& statuses) {
  const auto count = static_cast<int>(requests.size());
  std::vector<int> indexes(count);
  std::vector<MPI_Status> some(count);
  int flag = 0, finished = 0;
  int last = count - 1;
  while (requests[last] == MPI_REQUEST_NULL) --last;
  switch (way) {
    case 0: MPI_Wait(&requests[last], &statuses[last]); break;
    case 1: MPI_Test(&requests[last], &flag, &statuses[last]); break;
    case 2: MPI_Waitall(count, requests.data(), statuses.data()); break;
    case 3: MPI_Testall(count, requests.data(), &flag, statuses.data()); break;
    case 4: MPI_Waitany(count, requests.data(), indexes.data(), some.data()), finished = 1; break;
    case 5: MPI_Testany(count, requests.data(), indexes.data(), &finished, some.data()); break;
    case 6: MPI_Waitsome(count, requests.data(), &finished, indexes.data(), some.data()); break;
    case 7: MPI_Testsome(count, requests.data(), &finished, indexes.data(), some.data()); break;
    default:
      MPI_Request_get_status(requests[last], &flag, MPI_STATUS_IGNORE);
      if (flag != 0) MPI_Wait(&requests[last], &statuses[last]);
  }
  for (int index = 0; index < finished; ++index) statuses[indexes[index]] = some[index];
}

const Case mixed_requests("mixed_requests", [] {
  const int64_t ways = number("ways", 9);
  for (int way = 0; way < ways; ++way) {
    std::deque<Call> calls;
    std::vector<MPI_Request> requests(3, MPI_REQUEST_NULL);
    const int before = (rank + ranks - 1) % ranks;
    int received = -1;
    if (rank == way % ranks) sleep_ms(3);
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, way, comm, &requests[0]);
    for (int count : {1, 50000}) {
      for (Collective collective : {Collective::allreduce, Collective::bcast, Collective::alltoall}) {
        Call& call = calls.emplace_back(
            Spec{.collective = collective,
                 .comm = comm,
                 .count = count,
                 .seed = mix(way, 0),
                 .recv_layout = is_reduction(collective) ? Layout::plain : Layout::strided});
        call.start();
        requests.push_back(call.request);
      }
    }
    MPI_Issend(&rank, 1, MPI_INT, (rank + 1) % ranks, way, comm, &requests[2]);
    std::vector<MPI_Status> statuses(requests.size());
    while (std::count(requests.begin(), requests.end(), MPI_REQUEST_NULL) != std::ssize(requests)) {
      complete_some(way, requests, statuses);
      sched_yield();
    }
    require(received == before && statuses[0].MPI_SOURCE == before && statuses[0].MPI_TAG == way,
            "the message or its status is wrong in way " + std::to_string(way));
    for (Call& call : calls) call.check(call.mistake().empty(), call.mistake());
  }
});

// Rank 0 starts only when the others have started all, so no start may wait for a peer.
const Case outstanding("outstanding", [] {
  std::deque<Call> calls;
  const std::vector<Collective> collectives = chosen_collectives();
  const Form form = chosen_form();
  for (int peer = 1; rank == 0 && peer < ranks; ++peer)
    MPI_Recv(nullptr, 0, MPI_INT, peer, 0, comm, MPI_STATUS_IGNORE);
  for (uint32_t index = 0; index < number("calls", 10000); ++index) {
    calls
        .emplace_back(Spec{.collective = collectives[index % collectives.size()],
                           .comm = comm,
                           .count = index % 101 == 0 ? 10000 : 3,
                           .root = static_cast<int>(index % ranks),
                           .seed = index},
                      form)
        .start();
  }
  if (rank != 0) MPI_Send(nullptr, 0, MPI_INT, 0, 0, comm);
  for (size_t index = 0; index < calls.size(); ++index)
    calls[rank % 2 == 0 ? index : calls.size() - 1 - index].finish();
});

// One broadcast stays pending while far more than a small tag space complete: on another communicator, where
// its root holds it back, and on the same.
const Case tag_wrap("tag_wrap", [] {
  MPI_Comm other = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &other);
  for (MPI_Comm busy : {other, comm}) {
    Call pending({.collective = Collective::bcast, .comm = comm, .count = 50000, .seed = 1 << 20});
    const bool holds_back = rank == 0 && busy != comm;
    if (!holds_back) pending.start();
    for (uint32_t round = 0; round < number("calls", 1000); ++round)
      run({.collective = Collective::bcast,
           .comm = busy,
           .count = 4,
           .root = static_cast<int>(round % ranks),
           .seed = round});
    if (holds_back) pending.start();
    pending.finish();
  }
  MPI_Comm_free(&other);
});

const Case four_threads("four_threads", [] {
  std::vector<std::thread> threads;
  std::vector<MPI_Comm> copies(4);
  for (MPI_Comm& copy : copies) MPI_Comm_dup(comm, &copy);
  for (uint32_t thread = 0; thread < copies.size(); ++thread) {
    threads.emplace_back([thread, on = copies[thread]] {
      for (uint32_t round = 0; round < number("calls", 100); ++round) {
        const uint32_t seed = mix(thread, round);
        run(varied(static_cast<Collective>(seed % collective_count), on, round % 5 == 0 ? 70000 : 24, seed),
            round % 3 == 2 ? Form::blocking : chosen_form());
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (MPI_Comm& copy : copies) MPI_Comm_free(&copy);
});

}  // namespace
}  // namespace conformance
