#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <vector>

#include "engine/clock.hpp"
#include "node/futex.hpp"

namespace colltool::engine {

class Queue;

// How long an operation may stall before the peers' progress threads are roused.
inline constexpr std::chrono::microseconds patience{50};

// All queues of a process, so that any wait can advance every operation. Polling takes no global lock.
class Engine {
 public:
  // A queue's entry. Entries are reused but never freed, so pollers may look at them at any time.
  struct Entry {
    node::SpinLock lock;  // guards `queue`, its operations and the state of its direct algorithms
    std::atomic<uint32_t> pending{0};
    Queue* queue = nullptr;
    Entry* next = nullptr;
  };

  explicit Engine(Clock& clock) : clock_(clock) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  Clock& clock() const { return clock_; }

  Entry* enrol(Queue* queue);
  void withdraw(Entry* entry);

  // Advances the operations that no other thread is advancing. Returns whether any moved.
  bool poll(bool is_foreground);

  // Whether a turn of the host MPI that took this long had work to do. No MPI tells, but an idle turn is
  // about as quick as the quickest seen.
  bool shows_host_at_work(Clock::Time turn);

 private:
  Clock& clock_;
  std::atomic<Clock::Time> quickest_host_turn_{std::chrono::seconds(1)};
  std::atomic<Entry*> first_{nullptr};
  std::mutex mutex_;
  std::vector<Entry*> unused_;
};

}  // namespace colltool::engine
