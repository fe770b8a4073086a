#include "bench/stage.hpp"

#include <colltool/colltool.h>
#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "bench/case.hpp"
#include "bench/choices.hpp"
#include "bench/statistics.hpp"
#include "mpi/communicator.hpp"
#include "mpi/runtime.hpp"
#include "mpi/services.hpp"
#include "ranks/communicator.hpp"

namespace colltool::bench {

using mpi::host;

namespace {

void finish(MPI_Request& request, double pause_seconds) {
  for (int done = 0;;) {
    mpi::check(host.Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
    if (done != 0) return;
    pause_seconds > 0 ? sleep_for(pause_seconds) : static_cast<void>(sched_yield());
  }
}

// Replaces the communicator by one on which the neighborhood collectives can run too.
void close_ring(MPI_Comm& comm, int rank, int ranks) {
  const std::vector<int> sources = ring_neighbors(rank, ranks, false),
                         targets = ring_neighbors(rank, ranks, true);
  const std::vector<int> weights(sources.size(), 1);
  MPI_Comm plain = comm;
  mpi::check(
      host.Dist_graph_create_adjacent(plain, sources.size(), sources.data(), weights.data(), targets.size(),
                                      targets.data(), weights.data(), MPI_INFO_NULL, 0, &comm),
      "MPI_Dist_graph_create_adjacent");
  host.Comm_free(&plain);
}

team::Team& team_of(const Stage& stage) {
  return mpi::Communicator::served(stage.communicator().handle).team();
}

}  // namespace

Stage::Stage(int ranks) {
  MPI_Comm comm = MPI_COMM_NULL;
  host.Comm_rank(MPI_COMM_WORLD, &rank_);
  mpi::check(host.Comm_split(MPI_COMM_WORLD, rank_ < ranks ? 0 : MPI_UNDEFINED, rank_, &comm),
             "MPI_Comm_split");
  if (comm == MPI_COMM_NULL) return;
  close_ring(comm, rank_, ranks);
  communicator_ = std::make_unique<Communicator>(Communicator{comm});
  host.Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  mpi::check(colltool_comm_attach(comm), "colltool_comm_attach");
  facts_ = mpi::facts_of(comm);
  jobs_policy_ = policy_ = mpi::policy_of(comm);
  if (!starts_by_clock()) return;
  // The common start must lie far enough ahead for all ranks to learn of it in time.
  std::vector<double> delays(15);
  for (double& delay : delays) {
    double last_arrival = now();
    take_largest(&last_arrival, 1);
    delay = now() - last_arrival;
  }
  take_largest(delays);
  start_margin_ = std::min(2 * median(delays) + 2e-6, 200e-6);
}

Stage::~Stage() {
  // Freeing is collective, and the other ranks may know nothing of an exception.
  if (has_this_rank() && std::uncaught_exceptions() == 0) host.Comm_free(&communicator_->handle);
}

bool Stage::is_thread_multiple() const {
  int level = 0;
  host.Query_thread(&level);
  return level == MPI_THREAD_MULTIPLE;
}

const plan::Layout& Stage::layout() const { return team_of(*this).membership()->layout(); }

selection::TeamFacts Stage::facts_of(const plan::Subgroup& group) const {
  const team::Team& team = team_of(*this);
  std::vector<int32_t> members = group.members.values();
  for (int32_t& member : members) member = team.membership()->members[member];
  return team::Membership(team.context(), plan::Sequence(members), static_cast<rules::Level>(group.level))
      .facts;
}

rules::Choice Stage::last_choice() const {
  const char *component = "", *algorithm = "";
  mpi::check(colltool_comm_last_choice(communicator_->handle, &component, &algorithm),
             "colltool_comm_last_choice");
  return {component, algorithm};
}

double Stage::line_up() {
  const double arrival = now();
  std::array<double, 2> latest = {arrival, arrival - birth_};
  take_largest(latest.data(), latest.size());
  if (starts_by_clock()) {
    // Containers on one node can have clocks of their own; the wait stays short even then.
    const double start = std::min(latest[0], now()) + start_margin_;
    while (now() < start) {
    }
  }
  return latest[1];
}

void Stage::take_largest(double* values, int count) {
  if (!facts_.oversubscribed)
    return mpi::check(host.Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, communicator_->handle),
                      "MPI_Allreduce");
  MPI_Request request = MPI_REQUEST_NULL;  // MPICH's blocking calls never yield the processor.
  mpi::check(
      host.Iallreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, communicator_->handle, &request),
      "MPI_Iallreduce");
  finish(request, 0);
}

void Stage::take_largest(std::vector<double>& values) { take_largest(values.data(), values.size()); }

std::string Stage::first_text(const std::string& own) {
  double precedence = own.empty() ? 0 : ranks() - rank_;
  take_largest(&precedence, 1);
  if (precedence == 0) return "";
  const int speaker = ranks() - static_cast<int>(precedence);
  double length = rank_ == speaker ? own.size() : 0;
  take_largest(&length, 1);
  std::string text = own;
  text.resize(static_cast<size_t>(length));
  mpi::check(host.Bcast(text.data(), text.size(), MPI_CHAR, speaker, communicator_->handle), "MPI_Bcast");
  return text;
}

std::string Stage::from_first_rank(const std::function<std::string()>& task) {
  std::string result, problem;
  try {
    if (rank_ == 0) result = task();
  } catch (const Error& error) {
    problem = error.what();
  }
  problem = first_text(problem);
  if (!problem.empty()) throw SharedError(problem);
  return first_text(result);
}

void Stage::rest() {
  MPI_Request request = MPI_REQUEST_NULL;
  mpi::check(host.Ibarrier(communicator_->handle, &request), "MPI_Ibarrier");
  finish(request, 2e-3);
}

// By cause and effect, so that no clock can raise a false alarm.
bool Stage::leaks(const std::function<void()>& barrier, int late_rank) {
  constexpr double lateness_seconds = 200e-6;
  if (rank_ != late_rank) {
    barrier();
    mpi::check(host.Send(nullptr, 0, MPI_CHAR, late_rank, 0, communicator_->handle), "MPI_Send");
    return false;
  }
  int someone_left = 0;
  for (const double end = now() + lateness_seconds; someone_left == 0 && now() < end;) {
    sched_yield();
    mpi::check(host.Iprobe(MPI_ANY_SOURCE, 0, communicator_->handle, &someone_left, MPI_STATUS_IGNORE),
               "MPI_Iprobe");
  }
  barrier();
  // By name, since across nodes MPICH 5.0 over UCX now and then never completes a receive from any source.
  // it.
  for (int other = 0; other < ranks(); ++other) {
    if (other == rank_) continue;
    MPI_Request request = MPI_REQUEST_NULL;
    mpi::check(host.Irecv(nullptr, 0, MPI_CHAR, other, 0, communicator_->handle, &request), "MPI_Irecv");
    finish(request, 0);
  }
  return someone_left != 0;
}

void Stage::use_rules(const std::shared_ptr<const selection::Policy>& policy) {
  const auto& wanted = policy ? policy : jobs_policy_;
  team::Team& team = team_of(*this);
  if (team.context().policy() != wanted) team.context().replace_policy(wanted);
  if (std::exchange(policy_, wanted) == wanted) return;
  team.queue().drain();
  team.forget_rules();
}

void Stage::force(Collective collective, const std::optional<rules::Choice>& choice) {
  if (forced_[collective] == choice) return;
  mpi::force_choice(communicator_->handle, collective, choice ? &*choice : nullptr);
  forced_[collective] = choice;
}

bool Stage::set_driver(colltool_driver driver) {
  if (driver_ == driver) return true;
  if (!mpi::allows_driver(communicator_->handle, driver)) return false;
  mpi::check(colltool_comm_set_driver(communicator_->handle, driver), "colltool_comm_set_driver");
  driver_ = driver;
  return true;
}

int run_on_all_ranks(bool thread_multiple, const std::function<int(Stage&)>& body) {
  mpi::bind_host();
  mpi::runtime.is_tool = true;
  int provided = 0, rank = 0, ranks = 0, status = 1;
  mpi::check(host.Init_thread(nullptr, nullptr, thread_multiple ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                              &provided),
             "MPI_Init_thread");
  host.Comm_rank(MPI_COMM_WORLD, &rank);
  host.Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks < 2) {
    host.Finalize();
    throw UsageError("collectives need at least two ranks; give -n 2, or start this with mpiexec");
  }
  std::string problem;
  try {
    mpi::check(colltool_init(), "colltool_init");
    Stage world(ranks);
    try {
      // A job goes on without a bad file, but figures would pass for those of its rules.
      if (process_settings().flag("use_dynamic_file_rules") && !has_user_file(*world.policy()))
        throw SharedError(
            "the rules file cannot be used, so nothing was measured; see `colltool rules-check`");
      status = body(world);
    } catch (const SharedError& error) {
      problem = error.what();
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "colltool: rank {}: {}\n", rank, error.what());
    host.Abort(MPI_COMM_WORLD, 1);
  }
  std::fflush(stdout);
  host.Finalize();
  if (rank != 0) return 0;  // A launcher may end rank 0 before it has spoken if another one fails.
  if (!problem.empty()) throw Error(problem);
  return status;
}

}  // namespace colltool::bench
