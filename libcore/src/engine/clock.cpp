#include "engine/clock.hpp"

#include "node/futex.hpp"

namespace colltool::engine {
namespace {

class SystemClock : public Clock {
  Time now() override { return std::chrono::steady_clock::now().time_since_epoch(); }
  void yield() override { sched_yield(); }
  void sleep(std::atomic<uint32_t>& word, uint32_t seen, Time limit) override {
    node::futex_wait(word, seen, limit);
  }
};

}  // namespace

Clock& system_clock() {
  static Clock& clock = *new SystemClock;  // Progress threads may outlive main.
  return clock;
}

}  // namespace colltool::engine
