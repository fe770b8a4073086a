#pragma once

#include <chrono>

#include "engine/neighbours.hpp"
#include "engine/transport.hpp"

namespace colltool::engine {

class Engine;

// What a thread does between two fruitless polls: it spins briefly, then yields, then sleeps. From the
// second stage on it also advances all other runs of the process, and the host MPI.
class Waiter {
 public:
  using Clock = std::chrono::steady_clock;

  // A progress thread passes no transport.
  Waiter(Engine& engine, const Neighbours& neighbours, Transport* transport)
      : engine_(engine),
        neighbours_(neighbours),
        transport_(transport),
        spin_limit_(neighbours.oversubscribed ? 0 : spins_before_yielding) {}
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() { moved(); }

  void moved() {
    idle_polls_ = 0;
    if (is_announced_) withdraw();
  }

  void pause() {
    if (idle_polls_++ < spin_limit_) {
      node::relax_processor();
    } else {
      back_off();
    }
  }

  // For when the thread that could move things shares this processor.
  void stop_spinning() { idle_polls_ = std::max(idle_polls_, spin_limit_); }

 private:
  static constexpr uint64_t spins_before_yielding = 500;

  void back_off();
  void sleep(Clock::duration stalled);
  void withdraw();

  Engine& engine_;
  const Neighbours& neighbours_;
  Transport* transport_;
  uint64_t spin_limit_;
  uint64_t idle_polls_ = 0;
  Clock::time_point stalled_since_;
  Clock::time_point last_rung_;
  bool is_announced_ = false;
  uint32_t seen_wake_word_ = 0;
};

}  // namespace colltool::engine
