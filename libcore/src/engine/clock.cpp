#include "engine/clock.hpp"

#include <algorithm>

#include "node/futex.hpp"

namespace colltool::engine {
namespace {

class SystemClock : public Clock {
  Time now() override { return std::chrono::steady_clock::now().time_since_epoch(); }
  void yield() override { sched_yield(); }
  void sleep(std::atomic<uint32_t>& word, uint32_t seen, Time limit) override {
    node::futex_wait(word, seen, limit);
  }

#ifdef __x86_64__
  // Unlike the kernel's clock, this does not wait for earlier instructions.
  int64_t ticks() override { return static_cast<int64_t>(__builtin_ia32_rdtsc()); }
  Time time_of(int64_t elapsed) override {
    const __int128_t lifetime = (now() - made_at_).count();
    return Time(static_cast<int64_t>(lifetime * elapsed / std::max<int64_t>(ticks() - first_tick_, 1)));
  }

  const Time made_at_ = SystemClock::now();
  const int64_t first_tick_ = SystemClock::ticks();
#endif
};

}  // namespace

Clock& system_clock() {
  static Clock& clock = *new SystemClock;  // Progress threads may outlive main.
  return clock;
}

}  // namespace colltool::engine
