#include "engine/waiter.hpp"

#include <algorithm>

#include "engine/engine.hpp"

namespace colltool::engine {

using namespace std::chrono_literals;

void Waiter::back_off() {
  const bool is_foreground = transport_ != nullptr;
  if (is_foreground && engine_.poll(/*is_foreground=*/true)) return moved();
  if (chore_ != nullptr) chore_->run();

  Clock& clock = engine_.clock();
  const Clock::Time now = clock.now();
  if (idle_polls_ == spin_limit() + 1) {
    stalled_since_ = host_idle_since_ = last_rung_ = now;
    window_ = {};
  }
  if (now - last_rung_ > patience) {
    peers_.ring_doorbells();
    last_rung_ = now;
  }

  const Clock::Time stalled = now - stalled_since_;
  if (!is_foreground) {
    stalled < 200us ? clock.yield() : sleep(stalled, peers_.sends_messages ? 500us : 10ms);
  } else if (peers_.oversubscribed && stalled < (idle_polls_ <= 16 ? 2ms : 100us)) {
    // Most such waits end with the first yields, each of which may give many ranks a turn.
    if (idle_polls_ % 8 == 0) transport_->progress();
    clock.yield();
  } else {
    serve_host(now);
  }
}

void Waiter::serve_host(Clock::Time now) {
  constexpr int turns_in_window = 128;
  constexpr int least_busy_turns = 4;  // An interrupt, or the host's own housekeeping, slows a turn too.
  Clock& clock = engine_.clock();
  transport_->progress();
  ++window_.turns;
  if (peers_.sleep_after == 0ns) {
    // Only for the rank's other threads, which may share its processor.
    if (window_.turns % turns_in_window == 0) clock.yield();
    window_.turns %= turns_in_window;
    return;
  }

  const Clock::Time after = clock.now();
  const bool is_busy = engine_.shows_host_at_work(after - now);
  if (!std::exchange(window_.is_cold, false) && is_busy) ++window_.busy_turns;
  if (window_.turns == turns_in_window) {
    if (std::exchange(window_, {}).busy_turns >= least_busy_turns) host_idle_since_ = after;
    if (after - host_idle_since_ < peers_.sleep_after) return clock.yield();
    sleep(after - host_idle_since_, 1ms);
    window_.is_cold = true;
  } else if (window_.turns % 8 == 0 && !is_busy && !window_.has_given_slice) {
    // The process that brings the host more work may be waiting for this processor.
    clock.yield();
    window_.is_cold = window_.has_given_slice = clock.now() - after > 100us;
  }
}

void Waiter::sleep(Clock::Time idle, Clock::Time longest) {
  node::Presence& self = *peers_.self;
  if (is_announced_) {
    engine_.clock().sleep(self.wake_word, seen_wake_word_, std::clamp<Clock::Time>(idle / 32, 50us, longest));
  } else {  // The caller polls once more before the first sleep, for what peers did unaware of it.
    self.sleepers.fetch_add(1);
    peers_.node_sleepers->fetch_add(1);
    is_announced_ = true;
  }
  seen_wake_word_ = self.wake_word.load();
}

void Waiter::withdraw() {
  peers_.self->sleepers.fetch_sub(1);
  peers_.node_sleepers->fetch_sub(1);
  is_announced_ = false;
}

}  // namespace colltool::engine
