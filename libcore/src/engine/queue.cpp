#include "engine/queue.hpp"

#include <cstring>

#include "base/floating_point.hpp"

namespace colltool::engine {

Engine::Entry Queue::never_pending_;

Queue::~Queue() {
  if (is_enrolled()) engine_.withdraw(entry_);
}

int Queue::advance_to_end(Operation& operation, colltool_progress progress) {
  for (Waiter own_waiter = waiter(); !has_ended(progress);) {
    progress = operation.advance();
    if (progress == COLLTOOL_WAITING) {
      own_waiter.pause(/*has_polled_host=*/operation.binding->start == nullptr &&
                       operation.binding->children.empty());
    } else {
      wake_sleepers();
      own_waiter.moved();
    }
  }
  return progress == COLLTOOL_DONE ? 0 : operation.failure();
}

void Queue::mark_done(Operation& operation, colltool_progress progress) {
  operation.error_ = progress == COLLTOOL_FAILED ? operation.failure() : 0;
  operation.is_done_.store(true, std::memory_order_release);
}

int Queue::enqueue(Operation& operation, std::optional<colltool_progress> begun) {
  if (begun && has_ended(*begun)) {
    mark_done(operation, *begun);
    return 0;
  }
  COLLTOOL_INVARIANT(operation.lane < lane_count);
  operation.next_ = nullptr;
  operation.has_begun_ = begun.has_value();
  fegetmode(&operation.floating_mode_);
  if (!is_enrolled()) entry_ = engine_.enrol(this);
  operation.is_done_.store(false, std::memory_order_relaxed);

  const std::scoped_lock lock(entry_->lock);
  Lane& lane = lanes_[operation.lane];
  (lane.first == nullptr ? lane.first : lane.last->next_) = &operation;
  lane.last = &operation;
  entry_->pending.store(entry_->pending.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (operation.suits_background()) peers_.self->unattended.fetch_add(1);
  if (!begun) advance_locked(/*is_foreground=*/true);
  return 0;
}

// Whichever thread does the work, it rounds as the one that started it, or ranks would get different bits.
colltool_progress Queue::step(Operation& operation) {
  std::optional<WithoutTraps> starters_mode;
  if (operation.operands.reducer != nullptr || !operation.binding->reducers.empty()) {
    femode_t own_mode{};
    fegetmode(&own_mode);
    if (std::memcmp(&own_mode, &operation.floating_mode_, sizeof own_mode) != 0)
      starters_mode.emplace(&operation.floating_mode_);
  }
  if (std::exchange(operation.has_begun_, true)) return operation.advance();
  const colltool_progress progress = operation.begin();
  return progress == COLLTOOL_WAITING ? COLLTOOL_MOVED : progress;
}

bool Queue::advance_lane(Lane& lane, bool is_foreground) {
  bool moved = false;
  while (Operation* operation = lane.first) {
    const bool suits_background = operation->suits_background();
    if (!suits_background && !is_foreground) break;
    const colltool_progress progress = step(*operation);
    moved |= progress != COLLTOOL_WAITING;
    if (!has_ended(progress)) break;
    lane.first = operation->next_;
    if (suits_background) peers_.self->unattended.fetch_sub(1);
    mark_done(*operation, progress);
    // Last, since the owner of an idle queue may change its bindings.
    entry_->pending.store(entry_->pending.load(std::memory_order_relaxed) - 1, std::memory_order_release);
  }
  return moved;
}

bool Queue::advance_locked(bool is_foreground) {
  bool moved = false;
  for (Lane& lane : lanes_) moved |= advance_lane(lane, is_foreground);
  if (moved) {
    wake_sleepers();
    stalled_since_.reset();
  }
  return moved;
}

void Queue::note_stall_locked() {
  const Clock::Time now = engine_.clock().now();
  if (stalled_since_ && now - *stalled_since_ < patience) return;
  if (stalled_since_) peers_.ring_doorbells();
  stalled_since_ = now;
}

bool Queue::test(const Operation& operation) {
  if (operation.is_done()) return true;
  // A program that tests now and then expects each test to do all that can be done.
  constexpr int most_passes = 64;
  int passes = 0;
  while (passes < most_passes && engine_.poll(/*is_foreground=*/true)) {
    if (operation.is_done()) return true;
    ++passes;
  }
  if (passes == 0) transport_.progress();
  return operation.is_done();
}

template <typename Condition>
void Queue::wait_until(Condition holds, Chore* chore) {
  if (holds()) return;
  const NodePeers::Attendance attendance(peers_);
  for (Waiter own_waiter = waiter(chore); !holds();) {
    bool moved = false;
    if (const std::unique_lock lock(entry_->lock, std::try_to_lock); lock) {
      moved = advance_locked(/*is_foreground=*/true);
    } else {
      engine_.clock().yield();  // The thread that has the lock may share this processor.
    }
    moved ? own_waiter.moved() : own_waiter.pause();
  }
}

void Queue::wait(const Operation& operation, Chore* chore) {
  wait_until([&] { return operation.is_done(); }, chore);
}

void Queue::drain() {
  wait_until([&] { return is_idle(); }, nullptr);
}

}  // namespace colltool::engine
