#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <vector>

#include "node/futex.hpp"

namespace colltool::engine {

class Queue;

// How long a run may stall before the peers' progress threads are roused.
inline constexpr std::chrono::microseconds patience{50};

// All queues of a process, so that any wait can advance every run. Polling takes no global lock.
class Engine {
 public:
  // A queue's entry. Entries are reused but never freed, so pollers may look at them at any time.
  struct Entry {
    node::SpinLock lock;  // guards `queue`, its runs and the state of its direct algorithms
    std::atomic<uint32_t> pending{0};
    Queue* queue = nullptr;
    Entry* next = nullptr;
  };

  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  Entry* enrol(Queue* queue);
  void withdraw(Entry* entry);

  // Advances the runs that no other thread is advancing. Returns whether any moved.
  bool poll(bool is_foreground);

 private:
  std::atomic<Entry*> first_{nullptr};
  std::mutex mutex_;
  std::vector<Entry*> unused_;
};

}  // namespace colltool::engine
