#include "mpi/diagnosis/check.hpp"

#include <fmt/format.h>

#include <thread>

#include "base/notice.hpp"
#include "mpi/diagnosis/signature.hpp"

namespace colltool::mpi {
namespace {

// Messages on the private communicator, where they match whichever collective each rank has called.
class RollCall {
 public:
  RollCall(Communicator& communicator, Collective collective)
      : communicator_(communicator),
        team_(*communicator.team().membership()),
        comm_(communicator.context().private_comm()),
        tag_(communicator.context().transport().check_tag(communicator.id())),
        collective_(collective) {}

  int answer(const Signature& own) {
    int verdict = MPI_SUCCESS;
    std::vector<MPI_Request> requests(2);
    check(host.Isend(own.data(), static_cast<int>(own.size()), MPI_INT64_T, team_.members[0], tag_, comm_,
                     &requests[0]),
          "MPI_Isend");
    check(host.Irecv(&verdict, 1, MPI_INT, team_.members[0], tag_, comm_, &requests[1]), "MPI_Irecv");
    await([&] { return have_finished(requests) ? std::vector<int>() : std::vector{0}; });
    return verdict;
  }

  std::vector<Signature> hear_all(const Signature& own) {
    std::vector<Signature> by_rank(team_.members.size());
    by_rank[0] = own;
    await([&] {
      std::vector<int> missing;
      for (int rank = 1; rank < team_.shape.ranks; ++rank) {
        if (by_rank[rank].empty() && !try_to_hear(rank, by_rank[rank])) missing.push_back(rank);
      }
      return missing;
    });
    return by_rank;
  }

  void announce(int verdict) {
    std::vector<MPI_Request> requests(team_.members.size(), MPI_REQUEST_NULL);
    for (int rank = 1; rank < team_.shape.ranks; ++rank)
      check(host.Isend(&verdict, 1, MPI_INT, team_.members[rank], tag_, comm_, &requests[rank]), "MPI_Isend");
    while (!have_finished(requests)) sched_yield();
  }

  std::string place() const {
    if (communicator_.handle() == MPI_COMM_WORLD) return "MPI_COMM_WORLD";
    return fmt::format("a communicator of {} ranks whose rank 0 is rank {} of the job", team_.shape.ranks,
                       team_.members[0]);
  }

 private:
  static bool have_finished(std::vector<MPI_Request>& requests) {
    int done = 0;
    check(host.Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE),
          "MPI_Testall");
    return done != 0;
  }

  bool try_to_hear(int rank, Signature& signature) const {
    int found = 0;
    int length = 0;
    MPI_Status status;
    check(host.Iprobe(team_.members[rank], tag_, comm_, &found, &status), "MPI_Iprobe");
    if (found == 0) return false;
    host.Get_count(&status, MPI_INT64_T, &length);
    signature.resize(length);
    check(
        host.Recv(signature.data(), length, MPI_INT64_T, team_.members[rank], tag_, comm_, MPI_STATUS_IGNORE),
        "MPI_Recv");
    return true;
  }

  template <typename MissingRanks>
  void await(MissingRanks missing_ranks) {
    using namespace std::chrono;
    static const int64_t limit = process_settings().number("timeout");
    const seconds grace(team_.shape.rank == 0 ? 0 : 2);  // Rank 0 knows more, so it speaks first if it can.
    const auto start = steady_clock::now();
    engine::Waiter waiter(*runtime.engine, team_.neighbours, &communicator_.context().dispatch().transport());
    for (std::vector<int> missing; !(missing = missing_ranks()).empty(); waiter.pause()) {
      if (limit == 0 || duration_cast<seconds>(steady_clock::now() - start) - grace < seconds(limit))
        continue;
      notice(fmt::format("error: {} on {} has waited {} s for {}{}", name_of(collective_), place(), limit,
                         name_ranks(missing), team_.shape.rank == 0 ? "" : ", or for ranks that it awaits"));
      std::this_thread::sleep_for(milliseconds(200));  // The launcher drops output that it has not read yet.
      host.Abort(MPI_COMM_WORLD, 1);
    }
  }

  Communicator& communicator_;
  const dispatch::Membership& team_;
  MPI_Comm comm_;
  int tag_;
  Collective collective_;
};

}  // namespace

void check_across_ranks(Communicator& communicator, const Arguments& arguments) {
  RollCall roll_call(communicator, arguments.collective);
  const Signature own = signature_of(arguments, communicator.shape);
  int verdict = MPI_SUCCESS;
  if (communicator.shape.rank != 0) {
    verdict = roll_call.answer(own);
  } else {
    if (const auto disagreement = find_disagreement(roll_call.hear_all(own))) {
      notice(fmt::format("error: the ranks of {} disagree: {}", roll_call.place(), disagreement->what()));
      std::this_thread::sleep_for(std::chrono::milliseconds(200));  // The error may end the job at once.
      verdict = disagreement->code;
    }
    roll_call.announce(verdict);
  }
  if (verdict != MPI_SUCCESS) throw MpiError(verdict, "");
}

}  // namespace colltool::mpi
