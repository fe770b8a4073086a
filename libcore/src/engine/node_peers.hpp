#pragma once

#include <chrono>
#include <vector>

#include "node/arena.hpp"

namespace colltool::engine {

// A team's ranks on this node, as far as sleeping and waking go.
struct NodePeers {
  std::atomic<uint32_t>* node_sleepers = nullptr;
  node::Presence* self = nullptr;
  std::vector<node::Presence*> others;
  bool oversubscribed = false;
  std::chrono::nanoseconds sleep_after{};  // of a wait in which the host MPI is idle; 0: never
  // Messages move only while both sides call MPI, and nothing wakes a sleeper for them.
  bool sends_messages = false;

  // While one lives, peers know that this rank advances its operations itself.
  class Attendance {
   public:
    explicit Attendance(const NodePeers& peers) : waiters_(peers.self->waiters) { waiters_.fetch_add(1); }
    Attendance(const Attendance&) = delete;
    Attendance& operator=(const Attendance&) = delete;
    ~Attendance() { waiters_.fetch_sub(1); }

   private:
    std::atomic<uint32_t>& waiters_;
  };

  [[gnu::noinline]] void wake_sleepers() const {
    for (node::Presence* other : others) {
      if (other->sleepers.load(std::memory_order_relaxed) != 0) node::futex_signal(other->wake_word);
    }
  }

  // When stalled: rouses the progress threads of ranks that have operations pending and are busy elsewhere.
  void ring_doorbells() const {
    for (node::Presence* other : others) {
      if (other->unattended.load() != 0 && other->waiters.load() == 0) ring(*other);
    }
  }

  static void ring(node::Presence& rank) {
    if (rank.is_parked.load() != 0 && rank.is_parked.exchange(0) != 0) node::futex_signal(rank.doorbell);
  }
};

}  // namespace colltool::engine
