#include "engine/progress_thread.hpp"

#include <pthread.h>

#include <csignal>

#include "engine/waiter.hpp"

namespace colltool::engine {

ProgressThread::ProgressThread(Engine& engine, Neighbours neighbours, std::function<void()> place)
    : engine_(engine), neighbours_(std::move(neighbours)) {
  thread_ = std::thread([this, place = std::move(place)] {
    sigset_t program_signals;  // are for the program's own threads
    sigfillset(&program_signals);
    for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&program_signals, fault);
    pthread_sigmask(SIG_BLOCK, &program_signals, nullptr);
    pthread_setname_np(pthread_self(), "colltool");
    // A batch thread does not preempt its waker, so that starting a collective stays quick.
    const sched_param no_priority{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &no_priority);
    place();
    serve();
  });
}

ProgressThread::~ProgressThread() {
  is_stopping_.store(true);
  node::futex_signal(neighbours_.self->doorbell);
  node::futex_signal(neighbours_.self->wake_word);
  thread_.join();
}

void ProgressThread::serve() {
  node::Presence& self = *neighbours_.self;
  while (true) {
    advance_all();
    const uint32_t seen = self.doorbell.load();
    self.is_parked.store(1);
    if (is_stopping_.load()) break;
    // A run submitted before the store above may have rung in vain.
    if (self.unattended.load() == 0) node::futex_wait(self.doorbell, seen);
    self.is_parked.store(0);
  }
  self.is_parked.store(0);
}

void ProgressThread::advance_all() {
  constexpr std::chrono::microseconds nap{500};
  node::Presence& self = *neighbours_.self;
  Waiter waiter(engine_, neighbours_, nullptr);
  while (self.unattended.load() != 0 && !is_stopping_.load()) {
    if (self.waiters.load() != 0) {  // The program does the work itself, perhaps on this very processor.
      waiter.moved();
      node::futex_wait(self.doorbell, self.doorbell.load(), nap);
    } else if (engine_.poll(/*is_foreground=*/false)) {
      waiter.moved();
    } else {
      waiter.pause();
    }
  }
}

}  // namespace colltool::engine
