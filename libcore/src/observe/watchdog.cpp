#include "observe/watchdog.hpp"

#include <utility>

#include "node/futex.hpp"

namespace colltool::observe {

Watchdog::Watch::Watch(Watchdog& watchdog, engine::Clock::Time limit, std::function<void()> on_overdue)
    : watchdog_(watchdog) {
  const std::scoped_lock lock(watchdog_.mutex_);
  entry_ = watchdog_.entries_.insert(watchdog_.entries_.end(),
                                     {watchdog_.clock_.now() + limit, std::move(on_overdue)});
}

Watchdog::Watch::~Watch() {
  const std::scoped_lock lock(watchdog_.mutex_);
  watchdog_.entries_.erase(entry_);
}

Watchdog::Watchdog(engine::Clock& clock) : clock_(clock), thread_("colltool-watch", [this] { patrol(); }) {}

Watchdog::~Watchdog() { node::futex_signal(is_stopping_); }

void Watchdog::patrol() {
  constexpr std::chrono::milliseconds round{100};
  for (; is_stopping_ == 0; clock_.sleep(is_stopping_, 0, round)) {
    const std::scoped_lock lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.on_overdue && clock_.now() >= entry.deadline) std::exchange(entry.on_overdue, nullptr)();
    }
  }
}

}  // namespace colltool::observe
