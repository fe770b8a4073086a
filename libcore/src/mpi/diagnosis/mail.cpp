#include "mpi/diagnosis/mail.hpp"

#include <list>
#include <map>

namespace colltool::mpi {
namespace {

// A message ends with its communicator's id, since all communicators share one tag.
struct Mail {
  std::list<std::pair<std::vector<int64_t>, MPI_Request>> sending;
  std::multimap<std::pair<uint64_t, int>, std::vector<int64_t>> arrived;  // by that id and the context rank
};

Mail& mail() {
  static Mail& all = *new Mail;  // Outlives exit handlers.
  return all;
}

void receive_all(const Transport& transport, int peer) {
  while (true) {
    int found = 0;
    int length = 0;
    MPI_Status status;
    check(host.Iprobe(peer, transport.check_tag(), transport.comm(), &found, &status), "MPI_Iprobe");
    if (found == 0) return;
    host.Get_count(&status, MPI_INT64_T, &length);
    std::vector<int64_t> numbers(length);
    check(host.Recv(numbers.data(), length, MPI_INT64_T, peer, transport.check_tag(), transport.comm(),
                    MPI_STATUS_IGNORE),
          "MPI_Recv");
    const auto id = static_cast<uint64_t>(numbers.back());
    numbers.pop_back();
    mail().arrived.emplace(std::pair(id, peer), std::move(numbers));
  }
}

}  // namespace

void post_numbers(Communicator& communicator, int to_rank, std::vector<int64_t> numbers) {
  const Transport& transport = communicator.context().transport();
  auto& sending = mail().sending;
  numbers.push_back(static_cast<int64_t>(communicator.id()));
  auto& [kept, request] = sending.emplace_back(std::move(numbers), MPI_REQUEST_NULL);
  check(host.Isend(kept.data(), static_cast<int>(kept.size()), MPI_INT64_T,
                   communicator.team().membership()->members[to_rank], transport.check_tag(),
                   transport.comm(), &request),
        "MPI_Isend");
  for (int is_sent = 0; !sending.empty(); sending.pop_front()) {
    check(host.Test(&sending.front().second, &is_sent, MPI_STATUS_IGNORE), "MPI_Test");
    if (is_sent == 0) break;
  }
}

std::vector<int64_t> collect_numbers(Communicator& communicator, int from_rank) {
  const std::pair key(communicator.id(), communicator.team().membership()->members[from_rank]);
  receive_all(communicator.context().transport(), key.second);
  const auto [oldest, end] = mail().arrived.equal_range(key);
  return oldest != end ? std::move(mail().arrived.extract(oldest).mapped()) : std::vector<int64_t>();
}

}  // namespace colltool::mpi
