#pragma once

#include <array>
#include <atomic>

#include "engine/engine.hpp"
#include "engine/execution.hpp"
#include "engine/waiter.hpp"

namespace colltool::engine {

// One nonblocking execution. Its owner fills in the first three members, and may touch it again once done.
struct Run {
  Method method;
  colltool_operands operands{};
  bool suits_background = false;  // a progress thread may advance it

  Execution execution;
  Run* next = nullptr;
  bool has_started = false;
  int error = 0;
  std::atomic<bool> is_done{true};  // released by whichever thread finishes the run
};

// A team's runs. Those of one lane follow one another, so that they can share a tag or a ring of slots;
// that cannot deadlock, since all ranks start them in the same order. One thread at a time submits.
class Queue {
 public:
  static constexpr int lane_count = 4;

  Queue(Engine& engine, const Neighbours& neighbours, Transport& transport)
      : engine_(engine), neighbours_(neighbours), transport_(transport) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  // Acquires the last run's changes to the algorithms' state, which is the caller's alone while idle.
  bool is_idle() const { return entry_ == nullptr || entry_->pending.load(std::memory_order_acquire) == 0; }

  // The blocking forms, for an idle queue. They return 0 or an error.
  int execute(const Method& method, const colltool_operands& operands);
  int execute_direct(const colltool_direct& kernel, void* state, const int64_t* parameters,
                     const colltool_operands& operands) {
    const colltool_progress progress = kernel.start(state, &operands, parameters);
    neighbours_.wake_sleepers();
    return progress == COLLTOOL_DONE ? 0 : finish_direct(kernel, state, progress);
  }

  // Never waits for a peer. The run may be done on return.
  void submit(Run& run);
  // Advances all runs of the process a little, and tells whether this one is done.
  bool test(const Run& run);
  void wait(const Run& run);
  void drain();

  // Keeps other threads from advancing runs.
  std::unique_lock<node::SpinLock> pause() {
    return entry_ != nullptr ? std::unique_lock(entry_->lock) : std::unique_lock<node::SpinLock>();
  }

  // For the engine.
  bool advance_locked(bool is_foreground);
  void note_stall_locked();

 private:
  struct Lane {
    Run* first = nullptr;
    Run* last = nullptr;
  };

  int finish_direct(const colltool_direct& kernel, void* state, colltool_progress progress);
  template <typename Advance>
  colltool_progress poll_to_end(colltool_progress progress, Advance advance);
  template <typename Condition>
  void wait_until(Condition holds);
  bool advance_lane(Lane& lane, bool is_foreground);

  Engine& engine_;
  const Neighbours& neighbours_;
  Transport& transport_;
  Engine::Entry* entry_ = nullptr;
  std::array<Lane, lane_count> lanes_{};
  Waiter::Clock::time_point stalled_since_{};
  Execution blocking_;
};

}  // namespace colltool::engine
