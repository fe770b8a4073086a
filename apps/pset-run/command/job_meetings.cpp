// Brings the ranks of a job to one nonblocking adapt call; see pset/appointments.hpp.
#include "base/error.hpp"
#include "base/text.hpp"
#include "pset-run/command/job_run.hpp"

namespace colltool::pset_run {

// Under the spawn back end it may also be one that has left, and reads no more.
bool JobRun::may_be_member(const Peer& peer) const {
  return peer.stage == Peer::Stage::working &&
         (peer.index < 0 || pool_.place_of(peer.index) == scheduler::Pool::Place::working);
}

void JobRun::tell_members(const Message& message) {
  for (Peer* peer : peers_) {
    if (may_be_member(*peer)) peer->channel.post(message);
  }
}

Message JobRun::news() const { return with_ranks({"news"}, {epoch_, meetings_}); }

void JobRun::call_meeting() {
  if (meeting_) return;
  meeting_.emplace(job().ranks);
  ++meetings_;
  tell_members(news());
}

void JobRun::hear_of_call(Peer& peer, const Message& message) {
  // Otherwise it has crossed `meet`, which is its answer.
  if (!meeting_ || integer_at(message, 1, 0, INT32_MAX) != meetings_) return;
  const int64_t call = parse_integer(word_at(message, 2)).value_or(0);
  if (call < 1 || call == INT64_MAX) throw Error("a call has no number");
  const std::optional<int64_t> agreed = meeting_->hear(&peer, call);
  if (!agreed) return peer.channel.post({"pass"});
  meeting_.reset();
  tell_members({"meet", std::to_string(epoch_), std::to_string(*agreed)});
}

}  // namespace colltool::pset_run
