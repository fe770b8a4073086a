#pragma once

#include "base/thread.hpp"
#include "engine/engine.hpp"
#include "engine/node_peers.hpp"

namespace colltool::engine {

// Advances operations in the background. It sleeps with no time-out until its doorbell is rung, by its own
// process or by a stalled peer, and then works until none is left.
class ProgressThread {
 public:
  // `place` runs on the thread before its first work, to bind it. Throws Error.
  ProgressThread(Engine& engine, NodePeers peers, std::function<void()> place);
  ProgressThread(const ProgressThread&) = delete;
  ProgressThread& operator=(const ProgressThread&) = delete;
  ~ProgressThread();

  void wake() const { NodePeers::ring(*peers_.self); }

 private:
  void serve();
  void advance_all();

  Engine& engine_;
  NodePeers peers_;
  std::function<void()> place_;
  std::atomic<bool> is_stopping_{false};
  Thread thread_;
};

}  // namespace colltool::engine
