// A session's start, its adapt calls and its end.
#include "pset/session.hpp"

#include <fmt/format.h>

#include <array>

#include "base/error.hpp"
#include "mpi/sessions.hpp"
#include "pset/agreement.hpp"
#include "pset/communicators.hpp"
#include "pset/pool.hpp"
#include "pset/quiet_exit.hpp"
#include "pset/trace.hpp"

namespace colltool::pset {

Session::Session(void* user_pointer, Callbacks callbacks, std::string initial_name)
    : state{this, user_pointer, false, MPI_COMM_NULL, -1, 0, MPI_GROUP_EMPTY, MPI_GROUP_EMPTY},
      callbacks_(callbacks),
      initial_name_(std::move(initial_name)) {}

bool Session::start(Message info, bool returns) {
  int world_rank = 0, world_size = 0;
  MPI_Comm parents = MPI_COMM_NULL;
  mpi::host.Comm_rank(MPI_COMM_WORLD, &world_rank);
  mpi::host.Comm_size(MPI_COMM_WORLD, &world_size);
  mpi::host.Comm_get_parent(&parents);
  if (parents == MPI_COMM_NULL && mpi::is_spawned_by_job()) {
    throw Error(
        "this process was spawned, but MPI gives it no parent, as MPICH does when a Session starts first; "
        "call MPI_Init before MPI_Session_init, or give pset-run --backend pool");
  }
  link_ = Link::open(parents != MPI_COMM_NULL ? -1 : world_rank);
  if (returns) link_->send({"return"});
  const int ranks = link_ != nullptr ? link_->first_ranks : world_size;
  if (ranks < world_size && parents == MPI_COMM_NULL && !returns) prepare_for_growth();
  const bool has_info = !info.empty();
  negotiator_.set_info(std::move(info));

  state.is_dynamic = link_ != nullptr && (parents != MPI_COMM_NULL || world_rank >= ranks || returns);
  if (state.is_dynamic) {
    const bool has_joined = parents != MPI_COMM_NULL
                                ? hand_over_to(without_leavers(join_parents(parents), {}), 0)
                                : start_spare();
    negotiator_.resume();
    return has_joined;
  }
  if (ranks > world_size)
    throw Error(
        fmt::format("the launcher started {} ranks, not {}; is it this MPI's own?", world_size, ranks));
  members_ = rank_range(0, ranks);
  adopt(subset_of(MPI_COMM_WORLD, members_));
  serve_collectives(state.mpicomm);
  if (link_ == nullptr) return true;
  scripted_calls_left_ = link_->scripted_calls;
  link_->is_leader = state.mpirank == 0;
  if (link_->is_leader && has_info) negotiator_.submit(*link_);
  negotiator_.resume();
  return true;
}

bool Session::start_spare() {
  const Message call = link_->sleep();
  if (call[0] == "cancel") return false;
  if (call[0] == "dismiss") {
    // Returning NULL here would break the many programs that do not expect it.
    mpi::end_open_sessions();
    Link::finalize_mpi();
    exit_quietly();
  }
  const auto [leavers, members] = rank_lists_from(call, 2);
  members_ = members;
  assign_group(state.group_sub, MPI_COMM_WORLD, leavers);
  report_for_work(members_.at(0), integer_at(call, 1, 0, most_processes));
  return hand_over_to(subset_of(MPI_COMM_WORLD, members_), 0);
}

void Session::set_info(Message info) {
  negotiator_.set_info(std::move(info));
  const bool is_changing = handover() != nullptr;
  if (updates_at_once && !is_changing && link_ != nullptr && link_->is_leader)
    negotiator_.submit(*link_, true);
}

Decision Session::decide(Asking asking) {
  const bool blocks = asking != Asking::no;
  const auto hear = [&](const Message& message) {
    negotiator_.hear(message);
    appointments_.hear(message);
  };
  if (link_->is_leader) negotiator_.begin_call(*link_, asking);
  while (const std::optional<Message> message = link_->poll()) hear(*message);
  if (!blocks) appointments_.begin_call(*link_);
  while (negotiator_.awaits_answer() || appointments_.awaits_answer()) hear(link_->wait());
  if (!blocks && !appointments_.take_due()) return {};
  return share(link_->is_leader ? negotiator_.take_decision(*link_) : Decision{});
}

Decision Session::share(Decision decision) const {
  if (state.mpisize == 1) return decision;
  std::vector<int> ranks = decision.joiners;
  ranks.insert(ranks.end(), decision.leavers.begin(), decision.leavers.end());
  std::array<int, 5> head = {decision.is_info_bad ? 1 : 0, decision.add,
                             static_cast<int>(decision.joiners.size()), static_cast<int>(ranks.size()),
                             decision.is_put_off ? 1 : 0};
  broadcast(head, state.mpicomm);
  ranks.resize(head[3]);
  if (head[3] != 0) broadcast(ranks, state.mpicomm);
  const auto middle = ranks.begin() + head[2];
  return {head[0] != 0, head[1], {ranks.begin(), middle}, {middle, ranks.end()}, head[4] != 0};
}

int Session::adapt(bool waits, bool& reconfigured) {
  if (link_ == nullptr) return MPI_SUCCESS;
  const bool is_scripted = scripted_calls_left_ > 0;
  const Decision decision = decide(waits ? Asking::patiently : is_scripted ? Asking::at_once : Asking::no);
  scripted_calls_left_ -= is_scripted && !decision.is_put_off ? 1 : 0;
  Outcome outcome = Outcome::done;
  if (decision.changes_anything()) {
    const int old_size = state.mpisize, old_changes = changes_++;
    appointments_ = Appointments(appointments_.epoch() + 1);
    failure_.clear();
    departed_.clear();
    outcome = reconfigure(decision);
    reconfigured = outcome == Outcome::done || state.mpisize != old_size;
    if (!reconfigured) changes_ = old_changes;
    link_->is_leader = state.mpirank == 0;
    if (link_->is_leader)
      link_->send(with_ranks({"done", std::to_string(state.mpisize), failure_}, departed_));
    if (link_->is_leader && !waits) negotiator_.submit(*link_);
    trace(Verbosity::changes,
          has_left() ? "leaves the job"
                     : fmt::format("{} -> {}, now rank {} of {}{}", old_size, state.mpisize, state.mpirank,
                                   pset_name(), failure_.empty() ? "" : ": " + failure_));
  }
  if (link_->is_leader) negotiator_.resume();
  if (outcome == Outcome::callback_failed) return MPI_ERR_OTHER;
  return decision.is_info_bad ? MPI_ERR_INFO_VALUE : MPI_SUCCESS;
}

std::string Session::pset_name() const {
  return changes_ == 0 ? initial_name_ : fmt::format("dyn_psets://{}/{}", link_->job, changes_);
}

void Session::finish() {
  if (link_ != nullptr) link_->close_job();
  assign_group(state.group_add, state.mpicomm, {});
  assign_group(state.group_sub, state.mpicomm, {});
  retire(state.mpicomm);
  use(MPI_COMM_NULL);
}

void Session::use(MPI_Comm comm) {
  state.mpicomm = comm;
  state.mpirank = -1;
  state.mpisize = 0;
  if (comm == MPI_COMM_NULL) return;
  mpi::host.Comm_rank(comm, &state.mpirank);
  mpi::host.Comm_size(comm, &state.mpisize);
}

void Session::adopt(MPI_Comm comm) {
  copy_error_handler(state.mpicomm != MPI_COMM_NULL ? state.mpicomm : MPI_COMM_WORLD, comm);
  use(comm);
  trace(Verbosity::steps, "has the communicator");
}

void Session::retire(MPI_Comm comm) const {
  if (collects_garbage && comm != MPI_COMM_NULL) free_communicator(comm);
}

}  // namespace colltool::pset
