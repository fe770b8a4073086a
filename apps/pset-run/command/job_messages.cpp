// The talk with a job's processes.
#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "pset-run/command/backend.hpp"
#include "pset-run/command/job_run.hpp"

namespace colltool::pset_run {
namespace {

constexpr std::chrono::seconds patience_with_leavers(10);
constexpr size_t most_warnings = 32;

}  // namespace

JobRun::JobRun(scheduler::Scheduler& scheduler, int index, pid_t launcher, std::string token, Log log)
    : scheduler_(scheduler),
      index_(index),
      launcher_(launcher),
      token_(std::move(token)),
      log_(std::move(log)),
      pool_(job().spec.ranks, job().spec.processes_at_launch()) {}

bool JobRun::has_token(const std::string& token) const {
  if (token.size() != token_.size()) return false;
  int difference = 0;  // The time taken must not tell how much of a guess was right.
  for (size_t at = 0; at < token.size(); ++at) difference |= token[at] ^ token_[at];
  return difference == 0;
}

void JobRun::admit(Peer& peer, int index) {
  const scheduler::JobSpec& spec = job().spec;
  if (index >= spec.processes_at_launch() || (index < 0 && spec.backend == Backend::pool))
    throw Error("it was not launched for this job");
  if (index >= 0 && !launched_.emplace(index, &peer).second) {
    throw Error(fmt::format("rank {} is there already; is the launcher that of the program's MPI?", index));
  }
  peer.job = this;
  peer.index = index;
  peers_.push_back(&peer);
  std::error_code ignored;
  Message welcome = {"welcome",
                     name_of(spec.backend),
                     std::to_string(spec.ranks),
                     std::to_string(spec.steps.size()),
                     spec.name,
                     std::filesystem::current_path(ignored),
                     spec.command[0]};
  for (std::string& word : spawned(spec.command)) welcome.push_back(std::move(word));
  peer.channel.post(welcome);
  if (const auto kept = kept_for_late_.extract(index)) peer.channel.post(kept.mapped());
  if (meeting_ && may_be_member(peer)) peer.channel.post(news());
  if (index != 0) return;
  leader_ = &peer;
  scheduler_.connected(index_);
}

void JobRun::handle(Peer& peer, const Message& message) {
  const std::string& verb = message[0];
  if (verb == "finalizing" || verb == "ended") {
    peer.stage = verb == "ended" ? Peer::Stage::ended : Peer::Stage::finalizing;
    if (peer.index >= 0) pool_.lose(peer.index);
    count_spares();
    watch_teardown();
  } else if (verb == "finished") {
    peer.asks_to_end = true;
    if (peer.index >= 0) pool_.lose(peer.index);
    count_spares();
  } else if (verb == "postponed") {
    peer.ends_at_exit = true;
  } else if (verb == "at") {
    hear_of_call(peer, message);
  } else if (verb == "take") {
    wake_spares(message);
  } else if (verb == "return") {
    take_back(peer);
  } else if (verb == "done") {
    finish_change(peer, message);
  } else if (&peer == leader_) {  // What a former rank 0 sent may arrive after its successor's `done`.
    handle_leader(peer, message);
  }
}

void JobRun::handle_leader(Peer& peer, const Message& message) {
  const std::string& verb = message[0];
  if (verb == "ask") {
    is_asked_ = true;
    answer();
  } else if (verb == "try") {
    answer_at_once();
  } else if (verb == "request" || verb == "update") {
    submit(peer, message);
  } else if (verb == "times") {
    const double seconds = scheduler::parse_real(word_at(message, 1)).value_or(-1);
    if (seconds < 0) throw Error("a time is no positive number");
    scheduler_.timed(index_, seconds, integer_at(message, 2, 1, INT32_MAX));
  } else if (verb == "close") {
    close();
  } else {
    throw Error("its first word is unknown");
  }
}

void JobRun::submit(Peer& peer, const Message& message) {
  scheduler::Info info;
  for (size_t at = 1; at < message.size(); at += 2) info[message[at]] = word_at(message, at + 1);
  for (const std::string& warning : scheduler::unknown_key_warnings(info)) {
    if (warnings_.size() < most_warnings && warnings_.insert(warning).second)
      log_("warning: " + warning, true);
  }
  peer.updates += message[0] == "update" ? 1 : 0;
  try {
    scheduler_.requested(index_, info, message[0] == "update");
  } catch (const Error& error) {
    const bool is_overruled = !job().spec.steps.empty();
    log_(fmt::format("{}: {}", is_overruled ? "warning" : "error", error.what()), true);
    if (!is_overruled) {
      peer.channel.post({"invalid"});
      call_meeting();
    }
  }
  // The outcome should not depend on whether the next message comes in the same read.
  scheduler_.decide();
}

bool JobRun::awaits_return() const {
  return Clock::now() < patience_ends_ && scheduler_.awaits_spares(index_);
}

void JobRun::answer_at_once() {
  is_asked_ = !awaits_return();
  if (is_asked_) return answer();
  if (!std::exchange(has_logged_wait_, true))
    log_("the next step of --resize waits: processes that have left have yet to return to the pool", false);
  leader_->channel.post({"later"});
}

void JobRun::answer() {
  if (!is_asked_ || awaits_return()) return;
  is_asked_ = false;
  if (scheduler_.awaits_spares(index_) && !std::exchange(has_logged_giving_up_, true))
    log_(fmt::format("processes that have left have not returned within {} s", patience_with_leavers.count()),
         false);
  if (leader_ != nullptr && !scheduler_.asked(index_)) leader_->channel.post({"none"});
}

void JobRun::offer(const scheduler::Offer& offer) {
  if (leader_ == nullptr) return;
  is_asked_ = false;
  promised_ = pool_.next_joiners(offer.add);
  leader_->channel.post(with_rank_lists(
      {"offer", std::to_string(leader_->updates), std::to_string(offer.add)}, {promised_, offer.leavers}));
  call_meeting();
}

void JobRun::finish_change(Peer& peer, const Message& message) {
  scheduler_.finished_change(index_, integer_at(message, 1, 1, most_processes), word_at(message, 2));
  leader_ = &peer;
  meeting_.reset();
  ++epoch_;
  has_logged_wait_ = has_logged_giving_up_ = false;
  for (int leaver : ranks_from(message, 3)) {
    pool_.leave(leaver);
    if (!process_settings().flag("pset_return")) pool_.lose(leaver);
    patience_ends_ = Clock::now() + patience_with_leavers;
  }
  count_spares();
}

void JobRun::close() {
  const bool has_promised = job().offer && !job().offer->is_taken;
  for (int index = 0; index < pool_.size(); ++index) {
    if (!pool_.is_asleep(index)) continue;
    const bool expects_null = pool_.place_of(index) == scheduler::Pool::Place::returned ||
                              (has_promised && std::ranges::binary_search(promised_, index));
    tell_spare(index, {expects_null ? "cancel" : "dismiss"});
  }
  scheduler_.closed(index_);
  is_closed_ = true;
  leader_ = nullptr;
}

}  // namespace colltool::pset_run
