// The talk with a job's processes.
#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "pset-run/command/backend.hpp"
#include "pset-run/command/job_run.hpp"

namespace colltool::pset_run {

JobRun::JobRun(scheduler::Scheduler& scheduler, int index, pid_t launcher, std::string token, Log log)
    : scheduler_(scheduler),
      index_(index),
      launcher_(launcher),
      token_(std::move(token)),
      log_(std::move(log)) {}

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
  for (std::string& word : preloaded(spec.command)) welcome.push_back(std::move(word));
  peer.channel.post(welcome);
  if (const auto kept = kept_for_late_.extract(index)) peer.channel.post(kept.mapped());
  if (index != 0) return;
  leader_ = &peer;
  scheduler_.connected(index_);
}

void JobRun::handle(Peer& peer, const Message& message) {
  const std::string& verb = message[0];
  if (verb == "finalizing" || verb == "ended") {
    peer.stage = verb == "ended" ? Peer::Stage::ended : Peer::Stage::finalizing;
    watch_teardown();
  } else if (verb == "take") {
    const std::vector<int> members = ranks_from(message, 1);
    const int first = job().spec.ranks + job().spares_used;
    scheduler_.taken(index_);
    for (int position = 0; position < job().offer->add; ++position)
      tell_spares(first + position, 1, with_ranks({"join", std::to_string(position)}, members));
  } else if (verb == "done") {
    scheduler_.finished_change(index_, integer_at(message, 1, 1, most_processes), word_at(message, 2));
    leader_ = &peer;
  } else if (&peer == leader_) {  // What a former rank 0 sent may arrive after its successor's `done`.
    handle_leader(peer, message);
  }
}

void JobRun::handle_leader(Peer& peer, const Message& message) {
  const std::string& verb = message[0];
  if (verb == "ask") {
    if (!scheduler_.asked(index_)) peer.channel.post({"none"});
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
  peer.updates += message[0] == "update" ? 1 : 0;
  try {
    scheduler_.requested(index_, info, message[0] == "update");
  } catch (const Error& error) {
    const bool is_overruled = !job().spec.steps.empty();
    log_(fmt::format("{}: {}", is_overruled ? "warning" : "error", error.what()), true);
    if (!is_overruled) peer.channel.post({"invalid"});
  }
  // The outcome should not depend on whether the next message comes in the same read.
  scheduler_.decide();
}

void JobRun::offer(const scheduler::Offer& offer) {
  if (leader_ == nullptr) return;
  leader_->channel.post(with_ranks({"offer", std::to_string(leader_->updates), std::to_string(offer.add),
                                    std::to_string(job().spec.ranks + job().spares_used)},
                                   offer.leavers));
}

void JobRun::tell_spares(int first, int count, const Message& message) {
  for (int index = first; index < std::min(first + count, job().spec.processes_at_launch()); ++index) {
    if (!launched_.contains(index)) {
      kept_for_late_[index] = message;
    } else if (launched_[index] != nullptr) {
      launched_[index]->channel.post(message);
    }
  }
}

void JobRun::close() {
  const int first = job().spec.ranks + job().spares_used;
  const int promised = job().offer && !job().offer->is_taken ? job().offer->add : 0;
  tell_spares(first, promised, {"cancel"});
  tell_spares(first + promised, most_processes, {"dismiss"});
  scheduler_.closed(index_);
  is_closed_ = true;
  leader_ = nullptr;
}

}  // namespace colltool::pset_run
