#include "ring.hpp"

#include <utility>

namespace shm {

bool Ring::map_slots() {
  if (!std::exchange(has_tried_slots_, true)) {
    map_region(team_, "slots", sizeof(Mailbox), sizeof(Mailbox), mailboxes_);
    if (!mailboxes_.empty()) own_ = mailboxes_[team_.rank];
    acknowledged_.resize(team_.ranks);
    slot_uses_.resize(slot_count);
  }
  return own_ != nullptr;
}

bool Ring::map_bulk() {
  if (map_slots() && !std::exchange(has_tried_bulk_, true)) {
    map_region(team_, "bulk", bulk_count * bulk_bytes, 0, bulk_);
    bulk_uses_.resize(bulk_count);
  }
  return !bulk_.empty();
}

bool Ring::has_finished(int reader, Stamp stamp) {
  Stamp& known = acknowledged_[reader];
  if (!is_before(stamp, known)) known = mailboxes_[reader]->acknowledged.load(std::memory_order_acquire);
  return is_before(stamp, known);
}

bool Ring::ask_readers(Use use) {
  if (use.reader != every_rank) return has_finished(use.reader, use.stamp);
  Stamp slowest = next_stamp_;
  for (int reader = 0; reader < team_.ranks; ++reader) {
    if (reader == team_.rank) continue;
    if (!has_finished(reader, use.stamp)) return false;
    if (is_before(acknowledged_[reader], slowest)) slowest = acknowledged_[reader];
  }
  all_acknowledged_ = slowest;
  return true;
}

void Ring::forget_old_stamps(Stamp now) {
  const Stamp long_ago = now - (Stamp{1} << ageing_shift);
  const auto refresh = [&](Stamp& stamp) { stamp = is_before(stamp, long_ago) ? long_ago : stamp; };
  for (Use& use : slot_uses_) refresh(use.stamp);
  for (Use& use : bulk_uses_) refresh(use.stamp);
  for (Stamp& stamp : acknowledged_) refresh(stamp);
  refresh(all_acknowledged_);
}

}  // namespace shm
