#pragma once

#include <array>

#include "base/invariant.hpp"
#include "engine/engine.hpp"
#include "engine/operation.hpp"
#include "engine/waiter.hpp"

namespace colltool::engine {

// A team's operations. Those of one lane follow one another, so that they can share a tag or a ring of
// slots; that cannot deadlock, since all ranks start them in the same order. One thread at a time starts.
class Queue {
 public:
  static constexpr int lane_count = 4;

  Queue(Engine& engine, const NodePeers& peers, Transport& transport)
      : node_sleepers_(*peers.node_sleepers), engine_(engine), peers_(peers), transport_(transport) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  // Acquires the last operation's changes to the algorithms' state, which is the caller's alone while idle.
  bool is_idle() const { return entry_->pending.load(std::memory_order_acquire) == 0; }

  // Starts the operation. With `waits`, the caller then waits for it, so no other thread need learn of it,
  // and the result is 0 or its error. Otherwise this never waits for a peer, and returns 0.
  [[gnu::always_inline]] int start(Operation& operation, bool waits) {
    COLLTOOL_INVARIANT(operation.is_done() && !operation.binding->is_for_host);
    if (!is_idle()) [[unlikely]] {
      if (!waits) return enqueue(operation, std::nullopt);
      drain();
    }
    const colltool_progress progress = operation.begin();
    wake_sleepers();
    if (!waits) return enqueue(operation, progress);
    return progress == COLLTOOL_DONE ? 0 : advance_to_end(operation, progress);
  }

  // Advances all operations of the process a little, and tells whether this one is done.
  bool test(const Operation& operation);
  void wait(const Operation& operation, Chore* chore = nullptr);
  void drain();
  // For a wait of another kind that keeps all operations and the host MPI moving.
  Waiter waiter(Chore* chore = nullptr) { return {engine_, peers_, &transport_, chore}; }

  // Keeps other threads from advancing operations.
  std::unique_lock<node::SpinLock> pause() {
    return is_enrolled() ? std::unique_lock(entry_->lock) : std::unique_lock<node::SpinLock>();
  }

  // For the engine.
  bool advance_locked(bool is_foreground);
  void note_stall_locked();

 private:
  struct Lane {
    Operation* first = nullptr;
    Operation* last = nullptr;
  };

  bool is_enrolled() const { return entry_ != &never_pending_; }
  // After any movement. It needs no fence: a sleeper that this misses wakes by its time-out.
  void wake_sleepers() const {
    if (node_sleepers_.load(std::memory_order_relaxed) != 0) [[unlikely]]
      peers_.wake_sleepers();
  }
  int enqueue(Operation& operation, std::optional<colltool_progress> begun);
  int advance_to_end(Operation& operation, colltool_progress progress);
  static colltool_progress step(Operation& operation);
  static void mark_done(Operation& operation, colltool_progress progress);
  template <typename Condition>
  void wait_until(Condition holds, Chore* chore);
  bool advance_lane(Lane& lane, bool is_foreground);

  static Engine::Entry never_pending_;
  Engine::Entry* entry_ = &never_pending_;
  const std::atomic<uint32_t>& node_sleepers_;
  Engine& engine_;
  const NodePeers& peers_;
  Transport& transport_;
  std::array<Lane, lane_count> lanes_{};
  std::optional<Clock::Time> stalled_since_;
};

}  // namespace colltool::engine
