#include "ring.hpp"

#include <algorithm>
#include <utility>

namespace shm {

bool Ring::map_slots() {
  if (!std::exchange(has_tried_slots_, true)) {
    map_region(team_, "slots", sizeof(Mailbox), sizeof(Mailbox), mailboxes_);
    if (mailboxes_.empty()) return false;
    own_ = mailboxes_[team_.rank];
    own_->last_left.store(run_, std::memory_order_release);
    marks_.resize(team_.ranks);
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

void Ring::publish(const Claim& claim, uint64_t label, std::span<const int> readers) {
  publish(claim, label, every_rank);
  reader_lists_.resize(slot_count + bulk_count);
  const auto list_readers = [&](Use& use, size_t list) {
    reader_lists_[list].assign(readers.begin(), readers.end());
    use.reader = every_rank - 1 - static_cast<int>(list);
  };
  list_readers(slot_uses_[claim.stamp % slot_count], claim.stamp % slot_count);
  if (claim.bytes > eager_bytes)
    list_readers(bulk_uses_[claim.stamp % bulk_count], slot_count + claim.stamp % bulk_count);
}

bool Ring::has_finished(int reader, const Use& use) {
  Mark& known = marks_[reader];
  if (known.is_past(use)) return true;
  // In this order, the position is never one of an earlier run. One of a later run claims too little.
  known.last_left = mailboxes_[reader]->last_left.load(std::memory_order_acquire);
  known.needs_from = mailboxes_[reader]->needs_from.load(std::memory_order_acquire);
  return known.is_past(use);
}

bool Ring::ask_readers(const Use& use) {
  if (slowest_.is_past(use)) return true;
  if (use.reader < every_rank) {
    return std::ranges::all_of(reader_lists_[every_rank - 1 - use.reader],
                               [&](int reader) { return reader == team_.rank || has_finished(reader, use); });
  }
  if (use.reader != every_rank) return has_finished(use.reader, use);
  Mark slowest{run_, 0};
  for (int reader = 0; reader < team_.ranks; ++reader) {
    if (reader == team_.rank) continue;
    if (!has_finished(reader, use)) return false;
    slowest = std::min(slowest, marks_[reader]);
  }
  slowest_ = slowest;
  return true;
}

void Ring::report_stall(uint64_t common_bytes, Position writes_from) {
  own_->common_bytes.store(common_bytes, std::memory_order_release);
  own_->writes_from.store(writes_from, std::memory_order_release);
  own_->stalled_in.store(run_, std::memory_order_release);
}

bool Ring::never_comes(int writer, Position position) const {
  const Mailbox& theirs = *mailboxes_[writer];
  const bool has_left = theirs.last_left.load(std::memory_order_acquire) >= run_;
  // A report that changes under our eyes is of a later run, so the writer has left this one too.
  const bool disagrees = theirs.stalled_in.load(std::memory_order_acquire) == run_ &&
                         (theirs.common_bytes.load(std::memory_order_acquire) !=
                              own_->common_bytes.load(std::memory_order_relaxed) ||
                          theirs.writes_from.load(std::memory_order_acquire) > position);
  // It may have written the slot since we looked.
  return (has_left || disagrees) && arrived(writer, position) == nullptr;
}

}  // namespace shm
