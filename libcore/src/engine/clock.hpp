#pragma once

#include <atomic>
#include <chrono>

namespace colltool::engine {

// Time, and the ways to let it pass. Tests give one of their own.
class Clock {
 public:
  using Time = std::chrono::nanoseconds;

  virtual ~Clock() = default;
  virtual Time now() = 0;
  virtual void yield() = 0;
  // While `word` holds `seen`, for at most `limit`.
  virtual void sleep(std::atomic<uint32_t>& word, uint32_t seen, Time limit) = 0;
};

Clock& system_clock();

}  // namespace colltool::engine
