#include "engine/queue.hpp"

namespace colltool::engine {
namespace {

bool has_ended(colltool_progress progress) {
  return progress == COLLTOOL_DONE || progress == COLLTOOL_FAILED;
}

void mark_done(Run& run, colltool_progress progress) {
  run.error = progress == COLLTOOL_FAILED ? run.execution.error() : 0;
  run.is_done.store(true, std::memory_order_release);
}

}  // namespace

Queue::~Queue() {
  if (entry_ != nullptr) engine_.withdraw(entry_);
}

template <typename Advance>
colltool_progress Queue::poll_to_end(colltool_progress progress, Advance advance) {
  Waiter waiter(engine_, neighbours_, &transport_);
  while (!has_ended(progress)) {
    progress = advance();
    if (progress == COLLTOOL_WAITING) {
      waiter.pause();
    } else {
      neighbours_.wake_sleepers();
      waiter.moved();
    }
  }
  return progress;
}

int Queue::finish_direct(const colltool_direct& kernel, void* state, colltool_progress progress) {
  return poll_to_end(progress, [&] { return kernel.advance(state); }) == COLLTOOL_DONE
             ? 0
             : direct_algorithm_failed;
}

int Queue::execute(const Method& method, const colltool_operands& operands) {
  const colltool_progress progress = blocking_.start(method, operands);
  neighbours_.wake_sleepers();
  return poll_to_end(progress, [&] { return blocking_.advance(); }) == COLLTOOL_DONE ? 0 : blocking_.error();
}

void Queue::submit(Run& run) {
  run.next = nullptr;
  const bool was_idle = run.has_started = is_idle();
  if (was_idle) {
    const colltool_progress progress = run.execution.start(run.method, run.operands);
    neighbours_.wake_sleepers();
    if (has_ended(progress)) return mark_done(run, progress);
  }
  run.is_done.store(false, std::memory_order_relaxed);
  if (entry_ == nullptr) entry_ = engine_.enrol(this);
  const std::scoped_lock lock(entry_->lock);
  Lane& lane = lanes_[run.method.lane];
  (lane.first == nullptr ? lane.first : lane.last->next) = &run;
  lane.last = &run;
  entry_->pending.store(entry_->pending.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (run.suits_background) neighbours_.self->unattended.fetch_add(1);
  if (!was_idle) advance_locked(/*is_foreground=*/true);
}

bool Queue::advance_lane(Lane& lane, bool is_foreground) {
  bool moved = false;
  while (Run* run = lane.first) {
    if (!run->suits_background && !is_foreground) break;
    const bool starts = !std::exchange(run->has_started, true);
    const colltool_progress progress =
        starts ? run->execution.start(run->method, run->operands) : run->execution.advance();
    moved |= starts || progress != COLLTOOL_WAITING;
    if (!has_ended(progress)) break;
    lane.first = run->next;
    if (run->suits_background) neighbours_.self->unattended.fetch_sub(1);
    entry_->pending.store(entry_->pending.load(std::memory_order_relaxed) - 1, std::memory_order_release);
    mark_done(*run, progress);
  }
  return moved;
}

bool Queue::advance_locked(bool is_foreground) {
  bool moved = false;
  for (Lane& lane : lanes_) moved |= advance_lane(lane, is_foreground);
  if (moved) {
    neighbours_.wake_sleepers();
    stalled_since_ = {};
  }
  return moved;
}

void Queue::note_stall_locked() {
  const Waiter::Clock::time_point now = Waiter::Clock::now();
  const bool was_stalled = stalled_since_ != Waiter::Clock::time_point{};
  if (was_stalled && now - stalled_since_ < patience) return;
  if (was_stalled) neighbours_.ring_doorbells();
  stalled_since_ = now;
}

bool Queue::test(const Run& run) {
  if (run.is_done.load(std::memory_order_acquire)) return true;
  // A program that tests now and then expects each test to do all that can be done.
  constexpr int most_passes = 64;
  int passes = 0;
  while (passes < most_passes && engine_.poll(/*is_foreground=*/true)) {
    if (run.is_done.load(std::memory_order_acquire)) return true;
    ++passes;
  }
  if (passes == 0) {
    transport_.progress();
    if (neighbours_.oversubscribed) sched_yield();
  }
  return run.is_done.load(std::memory_order_acquire);
}

template <typename Condition>
void Queue::wait_until(Condition holds) {
  if (holds()) return;
  neighbours_.self->waiters.fetch_add(1);
  for (Waiter waiter(engine_, neighbours_, &transport_); !holds();) {
    bool moved = false;
    if (const std::unique_lock lock(entry_->lock, std::try_to_lock); lock) {
      moved = advance_locked(/*is_foreground=*/true);
    } else {
      waiter.stop_spinning();
    }
    moved ? waiter.moved() : waiter.pause();
  }
  neighbours_.self->waiters.fetch_sub(1);
}

void Queue::wait(const Run& run) {
  wait_until([&] { return run.is_done.load(std::memory_order_acquire); });
}

void Queue::drain() {
  wait_until([&] { return is_idle(); });
}

}  // namespace colltool::engine
