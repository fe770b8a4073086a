#include "engine/progress_thread.hpp"

#include "engine/waiter.hpp"

namespace colltool::engine {

ProgressThread::ProgressThread(Engine& engine, NodePeers peers, std::function<void()> place)
    : engine_(engine),
      peers_(std::move(peers)),
      place_(std::move(place)),
      thread_("colltool", [this] { serve(); }) {}

ProgressThread::~ProgressThread() {
  is_stopping_.store(true);
  node::futex_signal(peers_.self->doorbell);
  node::futex_signal(peers_.self->wake_word);
}

void ProgressThread::serve() {
  // A batch thread does not preempt its waker, so that starting a collective stays quick.
  const sched_param no_priority{};
  pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
  node::Presence& self = *peers_.self;
  while (true) {
    advance_all();
    const uint32_t seen = self.doorbell.load();
    self.is_parked.store(1);
    if (is_stopping_.load()) break;
    // An operation started before the store above may have rung in vain.
    if (self.unattended.load() == 0) node::futex_wait(self.doorbell, seen);
    self.is_parked.store(0);
  }
  self.is_parked.store(0);
}

void ProgressThread::advance_all() {
  constexpr std::chrono::microseconds nap{500};
  node::Presence& self = *peers_.self;
  Waiter waiter(engine_, peers_, nullptr);
  while (self.unattended.load() != 0 && !is_stopping_.load()) {
    if (place_) std::exchange(place_, nullptr)();
    if (self.waiters.load() != 0) {  // The program does the work itself, perhaps on this very processor.
      waiter.moved();
      engine_.clock().sleep(self.doorbell, self.doorbell.load(), nap);
    } else if (engine_.poll(/*is_foreground=*/false)) {
      waiter.moved();
    } else {
      waiter.pause();
    }
  }
}

}  // namespace colltool::engine
