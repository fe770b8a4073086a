#pragma once

#include <functional>
#include <thread>

#include "engine/engine.hpp"
#include "engine/neighbours.hpp"

namespace colltool::engine {

// Advances runs in the background. It sleeps with no time-out until its doorbell is rung, by its own
// process or by a stalled peer, and then works until no run is left.
class ProgressThread {
 public:
  // `place` runs first on the new thread, to bind it. Throws std::system_error.
  ProgressThread(Engine& engine, Neighbours neighbours, std::function<void()> place);
  ProgressThread(const ProgressThread&) = delete;
  ProgressThread& operator=(const ProgressThread&) = delete;
  ~ProgressThread();

  void wake() const { Neighbours::ring(*neighbours_.self); }

 private:
  void serve();
  void advance_all();

  Engine& engine_;
  Neighbours neighbours_;
  std::atomic<bool> is_stopping_{false};
  std::thread thread_;
};

}  // namespace colltool::engine
