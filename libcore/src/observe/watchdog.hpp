// What `colltool run --timeout` does.
#pragma once

#include <list>
#include <mutex>

#include "base/thread.hpp"
#include "engine/clock.hpp"

namespace colltool::observe {

// A thread that notices overdue calls, wherever their own threads are stuck: also inside the host MPI.
class Watchdog {
  struct Entry {
    engine::Clock::Time deadline;
    std::function<void()> on_overdue;
  };

 public:
  // While one lives, `on_overdue` is due after `limit`. It runs on the watchdog's thread, at most once.
  class Watch {
   public:
    Watch(Watchdog& watchdog, engine::Clock::Time limit, std::function<void()> on_overdue);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

   private:
    Watchdog& watchdog_;
    std::list<Entry>::iterator entry_;
  };

  // Throws Error.
  explicit Watchdog(engine::Clock& clock);
  ~Watchdog();

 private:
  void patrol();

  engine::Clock& clock_;
  std::mutex mutex_;
  std::list<Entry> entries_;
  std::atomic<uint32_t> is_stopping_{0};
  Thread thread_;
};

}  // namespace colltool::observe
