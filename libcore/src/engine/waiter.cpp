#include "engine/waiter.hpp"

#include <algorithm>

#include "engine/engine.hpp"

namespace colltool::engine {

using namespace std::chrono_literals;

void Waiter::back_off() {
  const Clock::time_point now = Clock::now();
  if (idle_polls_ == spin_limit_ + 1) stalled_since_ = last_rung_ = now;
  const bool is_foreground = transport_ != nullptr;
  if (is_foreground && engine_.poll(/*is_foreground=*/true)) return moved();

  const Clock::duration stalled = now - stalled_since_;
  // Most waits of ranks that share a processor end with the first yields.
  if (is_foreground && (!neighbours_.oversubscribed || idle_polls_ % 8 == 0 || is_announced_))
    transport_->progress();
  if (now - last_rung_ > patience) {
    neighbours_.ring_doorbells();
    last_rung_ = now;
  }

  // A rank with a processor of its own gains nothing by sleeping, and would slow the program's own
  // messages, so it holds out until the cost of waking no longer counts.
  const Clock::duration awake = !is_foreground ? 200us : neighbours_.oversubscribed ? 2ms : 100ms;
  if (stalled < awake) {
    sched_yield();
  } else {
    sleep(stalled);
  }
}

void Waiter::sleep(Clock::duration stalled) {
  node::Presence& self = *neighbours_.self;
  if (is_announced_) {
    const bool polls_for_messages = transport_ != nullptr || neighbours_.spans_nodes;
    node::futex_wait(self.wake_word, seen_wake_word_,
                     std::clamp<Clock::duration>(stalled / 64, 50us, polls_for_messages ? 500us : 10ms));
  } else {  // The caller polls once more before the first sleep, for what peers did unaware of it.
    self.sleepers.fetch_add(1);
    neighbours_.node_sleepers->fetch_add(1);
    is_announced_ = true;
  }
  seen_wake_word_ = self.wake_word.load();
}

void Waiter::withdraw() {
  neighbours_.self->sleepers.fetch_sub(1);
  neighbours_.node_sleepers->fetch_sub(1);
  is_announced_ = false;
}

}  // namespace colltool::engine
