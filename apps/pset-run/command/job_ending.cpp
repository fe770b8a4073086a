// How a job ends: in order, by a fault, by a signal, or by force.
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "base/settings.hpp"
#include "base/text.hpp"
#include "pset-run/command/job_run.hpp"

namespace colltool::pset_run {
namespace {

// For the launcher to end a broken job in its own way, which keeps the failing rank's status.
constexpr std::chrono::seconds short_grace(3);
constexpr std::chrono::seconds patience_at_end(2);
constexpr size_t most_named_leavers = 8;
constexpr const char* return_remedy = "give --mca pset_return 0 if no process returns to the pool";

std::chrono::seconds teardown_limit() {
  return std::chrono::seconds(std::clamp<int64_t>(process_settings().number("pset_teardown"), 1, 1000000));
}

}  // namespace

void JobRun::end_after(Ending ending, Clock::duration grace) {
  if (ending <= ending_) return;
  ending_ = ending;
  deadline_ = Clock::now() + grace;
}

void JobRun::watch_teardown() {
  const auto any_at = [&](Peer::Stage stage) {
    return std::ranges::any_of(peers_, [&](const Peer* peer) { return peer->stage == stage; });
  };
  if (!is_closed_ || any_at(Peer::Stage::working)) return;
  end_after(Ending::teardown, teardown_limit());
  if (std::ssize(launched_) < job().spec.processes_at_launch()) return;
  if (!std::exchange(is_released_, true) && job().spec.backend == Backend::pool) {
    for (Peer* peer : peers_) peer->channel.post({"release"});
  }
  // What the program does after MPI_Finalize has no time limit.
  if (ending_ == Ending::teardown && !any_at(Peer::Stage::finalizing)) deadline_.reset();
}

// MPI_Finalize needs all processes, and one that has left brings it only at its exit. That may depend on what
// the others do after dyn_pset_finalize, so they are not kept there for long.
void JobRun::settle_ending() {
  if (!is_closed_) return;
  std::vector<Peer*> asking;
  std::vector<std::string> leavers;
  bool is_any_working = false;
  for (Peer* peer : peers_) {
    if (peer->stage != Peer::Stage::working) continue;
    if (peer->asks_to_end) asking.push_back(peer);
    if (peer->ends_at_exit) leavers.push_back(std::to_string(peer->index));
    is_any_working = is_any_working || !peer->asks_to_end;
  }
  if (asking.empty() || (is_any_working && leavers.empty())) return postpones_from_.reset();
  if (is_any_working && !has_named_leavers_) {
    if (!postpones_from_) postpones_from_ = Clock::now() + patience_at_end;
    if (Clock::now() < *postpones_from_) return;
    has_named_leavers_ = true;
    if (leavers.size() > most_named_leavers) {
      leavers.resize(most_named_leavers);
      leavers.emplace_back("...");
    }
    log_(fmt::format(
             "warning: the job's end is held up by those that have left it and still run (process {}), so "
             "the others too end MPI only at their exit; {}",
             join(leavers, ", "), return_remedy),
         true);
  }
  postpones_from_.reset();
  for (Peer* peer : asking) {
    peer->asks_to_end = false;
    peer->channel.post({is_any_working ? "postpone" : "finalize"});
  }
}

void JobRun::lose(Peer& peer) {
  // The launcher kills the rest so soon that several may be found gone at once.
  const bool has_skipped_exit = std::ranges::any_of(peers_, [](const Peer* each) {
    return each->ends_at_exit && each->stage == Peer::Stage::working && !each->channel.is_open();
  });
  peers_.remove(&peer);
  if (peer.index >= 0) launched_[peer.index] = nullptr;
  if (leader_ == &peer) leader_ = nullptr;
  if (peer.stage != Peer::Stage::working) return watch_teardown();
  if (!std::exchange(has_failed_, true) && stopping_signal_ == 0) {
    const std::string who = peer.index >= 0 ? fmt::format("process {}", peer.index) : "a spawned process";
    const std::string hint = fmt::format(
        "; once a process has left a pool, MPI may end only in exit, which _exit and exec skip: {}",
        return_remedy);
    log_(fmt::format("error: {} ended without finalizing: it, or another, crashed or exited early{}", who,
                     has_skipped_exit ? hint : ""),
         true);
  }
  scheduler_.closed(index_);
  end_after(Ending::failure, short_grace);
}

void JobRun::pass_signal(int number, bool is_delivered) {
  if (launcher_status_) return;
  if (!is_delivered) kill(launcher_, number);
  if (number == SIGUSR1 || number == SIGUSR2) return;
  end_after(Ending::terminated, teardown_limit());
  if (std::exchange(stopping_signal_, number) != 0) deadline_ = Clock::now();
}

void JobRun::reap() {
  int wait_status = 0;
  if (launcher_status_ || waitpid(launcher_, &wait_status, WNOHANG) != launcher_) return;
  launcher_status_ = cli::exit_status_of(wait_status);
  if (launched_.empty() && *launcher_status_ == 0 && job().spec.processes_at_launch() > job().spec.ranks) {
    log_(fmt::format("warning: the program never called dyn_pset_init, so it ran on {} processes, the spares "
                     "included; give --spares 0",
                     job().spec.processes_at_launch()),
         true);
  }
  scheduler_.closed(index_);
  ending_ = Ending::terminated;
  deadline_ = Clock::now() + short_grace;
}

Clock::time_point JobRun::keep_time() {
  answer();
  settle_ending();
  meet_deadline();
  constexpr Clock::time_point never = Clock::time_point::max();
  return std::min(
      {deadline_.value_or(never), postpones_from_.value_or(never), is_asked_ ? patience_ends_ : never});
}

void JobRun::meet_deadline() {
  if (!deadline_ || Clock::now() < *deadline_) return;
  if (ending_ == Ending::teardown) {
    log_(fmt::format("error: MPI_Finalize has not ended after {} s, so the job is stopped (see the setting "
                     "pset_teardown)",
                     teardown_limit().count()),
         true);
  }
  if (launcher_status_ && !peers_.empty() && !has_failed_ && stopping_signal_ == 0)
    log_("error: a process of the job, or a fork of one, has outlived the launcher", true);
  has_failed_ = true;
  if (ending_ != Ending::terminated) {
    kill(launcher_, SIGTERM);
    return end_after(Ending::terminated, short_grace);
  }
  if (!launcher_status_) kill(launcher_, SIGKILL);
  for (Peer* peer : peers_) {
    if (peer->pid.value_or(0) > 0) kill(*peer->pid, SIGKILL);
    peer->is_dropped = true;
  }
  deadline_.reset();
}

std::optional<int> JobRun::exit_status() const {
  if (!launcher_status_ || !peers_.empty()) return std::nullopt;
  const bool has_finished = is_closed_ && !has_failed_ && *launcher_status_ == 0;
  if (stopping_signal_ != 0 && !has_finished) return 128 + stopping_signal_;
  return *launcher_status_ != 0 ? *launcher_status_ : has_failed_ ? 1 : 0;
}

}  // namespace colltool::pset_run
