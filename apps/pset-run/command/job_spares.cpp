// The sleeping processes of a pool.
#include "pset-run/command/job_run.hpp"

namespace colltool::pset_run {

void JobRun::wake_spares(const Message& message) {
  const RankLists lists = rank_lists_from(message, 1);
  scheduler_.taken(index_);
  for (size_t position = 0; position < promised_.size(); ++position) {
    pool_.join(promised_[position]);
    tell_spare(promised_[position], with_rank_lists({"join", std::to_string(position)}, lists));
  }
  count_spares();
}

void JobRun::take_back(Peer& peer) {
  pool_.come_back(peer.index);
  peer.updates = 0;
  peer.ends_at_exit = false;
  if (is_closed_) peer.channel.post({"cancel"});
  count_spares();
}

void JobRun::tell_spare(int index, const Message& message) {
  if (!launched_.contains(index)) {
    kept_for_late_[index] = message;
  } else if (launched_[index] != nullptr) {
    launched_[index]->channel.post(message);
  }
}

void JobRun::count_spares() { scheduler_.counted_spares(index_, pool_.ready(), pool_.away()); }

}  // namespace colltool::pset_run
