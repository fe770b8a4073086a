// Runs tasks in child processes, so that a plugin that crashes or never returns fails its own task alone.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace colltool::verify {

// What a worker is doing, in memory that outlives it.
class Activity {
 public:
  // That of this process. Outside a worker nobody looks at it.
  static Activity& own() { return *own_; }

  // `cases_done` is the task's count so far.
  void begin_case(uint64_t index, uint64_t cases_done) {
    case_index_ = index;
    cases_done_ = cases_done;
    call_plugin(-1);
  }
  // The time limit starts anew.
  void call_plugin(int rank) {
    rank_ = rank;
    call_.store(++calls_, std::memory_order_relaxed);
  }
  // The tool's own work has no time limit.
  void leave_plugin() { call_.store(0, std::memory_order_relaxed); }

 private:
  friend class Foreman;
  static Activity* own_;

  std::atomic<uint64_t> call_ = 0;  // which call of a plugin is under way, or 0
  uint64_t calls_ = 0, case_index_ = 0, cases_done_ = 0;
  int rank_ = -1;
};

struct TaskResult {
  struct Failure {
    uint64_t case_index;
    std::string code, text;
  };
  uint64_t cases = 0;
  std::optional<Failure> failure{};
  std::string answer{};  // of under 4,000 bytes, if there is no failure
};

// Tasks are numbered through, and each `group_size` of them form a group. Once a task has lost its process,
// the rest of its group are skipped.
struct Tasks {
  size_t count, group_size;
  std::function<TaskResult(size_t task)> run;
  // For tasks of different groups. Damage to a process's memory stays among those that share it.
  std::function<bool(size_t one, size_t other)> may_share_process;
  std::function<void(size_t task)> progress;  // in the calling process
  double seconds_for_a_call;
  const char* tool = "the verifier";
};

// The process must have no other thread. Throws Error.
std::vector<TaskResult> run_in_workers(const Tasks& tasks);

}  // namespace colltool::verify
