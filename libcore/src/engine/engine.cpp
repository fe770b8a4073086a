#include "engine/engine.hpp"

#include "engine/queue.hpp"

namespace colltool::engine {

Engine::~Engine() {
  for (Entry* entry = first_.load(); entry != nullptr;) delete std::exchange(entry, entry->next);
}

Engine::Entry* Engine::enrol(Queue* queue) {
  const std::scoped_lock lock(mutex_);
  if (unused_.empty()) {
    unused_.push_back(new Entry{.next = first_.load()});
    first_.store(unused_.back());
  }
  Entry* entry = unused_.back();
  unused_.pop_back();
  const std::scoped_lock entry_lock(entry->lock);
  entry->queue = queue;
  return entry;
}

void Engine::withdraw(Entry* entry) {
  {
    const std::scoped_lock entry_lock(entry->lock);
    entry->queue = nullptr;
    entry->pending.store(0);
  }
  const std::scoped_lock lock(mutex_);
  unused_.push_back(entry);
}

bool Engine::poll(bool is_foreground) {
  bool moved = false;
  for (Entry* entry = first_.load(std::memory_order_acquire); entry != nullptr; entry = entry->next) {
    if (entry->pending.load(std::memory_order_relaxed) == 0 || !entry->lock.try_lock()) continue;
    const std::scoped_lock lock(std::adopt_lock, entry->lock);
    if (entry->queue == nullptr) continue;
    if (entry->queue->advance_locked(is_foreground)) {
      moved = true;
    } else {
      entry->queue->note_stall_locked();
    }
  }
  return moved;
}

bool Engine::shows_host_at_work(Clock::Time turn) {
  const Clock::Time quickest = quickest_host_turn_.load(std::memory_order_relaxed);
  if (turn < quickest) quickest_host_turn_.store(turn, std::memory_order_relaxed);
  return turn > 2 * quickest + std::chrono::nanoseconds(30);
}

}  // namespace colltool::engine
