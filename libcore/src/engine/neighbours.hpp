#pragma once

#include <vector>

#include "node/arena.hpp"

namespace colltool::engine {

// A team's ranks on this node, as far as sleeping and waking go.
struct Neighbours {
  std::atomic<uint32_t>* node_sleepers = nullptr;
  node::Presence* self = nullptr;
  std::vector<node::Presence*> others;
  bool oversubscribed = false;
  // Messages move only while both sides call MPI, and nothing wakes a sleeper for them.
  bool spans_nodes = false;

  // After any movement. It needs no fence: a sleeper that this misses wakes by its time-out.
  void wake_sleepers() const {
    if (node_sleepers->load(std::memory_order_relaxed) == 0) return;
    for (node::Presence* other : others) {
      if (other->sleepers.load(std::memory_order_relaxed) != 0) node::futex_signal(other->wake_word);
    }
  }

  // When stalled: rouses the progress threads of ranks that have runs pending and are busy elsewhere.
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
