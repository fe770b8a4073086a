#pragma once

#include "engine/clock.hpp"
#include "engine/node_peers.hpp"
#include "engine/transport.hpp"

namespace colltool::engine {

class Engine;

// Something else that a wait must keep moving.
class Chore {
 public:
  virtual void run() = 0;

 protected:
  ~Chore() = default;
};

// What a thread does between two fruitless polls. After a short spin it advances the other operations of the
// process and the host MPI as well. It sleeps only where the peers' `sleep_after` allows, and the host is
// idle.
class Waiter {
 public:
  // A progress thread passes no transport.
  Waiter(Engine& engine, const NodePeers& peers, Transport* transport, Chore* chore = nullptr)
      : engine_(engine), peers_(peers), transport_(transport), chore_(chore) {}
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;
  ~Waiter() { moved(); }

  void moved() {
    idle_polls_ = 0;
    if (is_announced_) withdraw();
  }

  // A poll of the host MPI is pause enough.
  void pause(bool has_polled_host = false) {
    if (++idle_polls_ > spin_limit()) {
      back_off();
    } else if (!has_polled_host) {
      node::relax_processor();
    }
  }

 private:
  // Some turns of the host MPI, by which to judge whether it has work.
  struct Window {
    int turns;
    int busy_turns;
    bool is_cold;          // the next turn follows a long absence, and is slow whatever it does
    bool has_given_slice;  // a yield went to a process that does not yield back
  };

  uint64_t spin_limit() const { return peers_.oversubscribed ? 0 : 500; }
  void back_off();
  void serve_host(Clock::Time now);
  void sleep(Clock::Time idle, Clock::Time longest);
  void withdraw();

  Engine& engine_;
  const NodePeers& peers_;
  Transport* transport_;
  Chore* chore_;
  uint64_t idle_polls_ = 0;
  bool is_announced_ = false;
  // Set when the spinning ends.
  uint32_t seen_wake_word_;
  Clock::Time stalled_since_;
  Clock::Time host_idle_since_;
  Clock::Time last_rung_;
  Window window_;
};

}  // namespace colltool::engine
