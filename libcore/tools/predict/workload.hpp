// The steps of all ranks in one call, with each send joined to its receive.
#pragma once

#include <span>

#include "plan/check/program.hpp"

namespace colltool::predict {

using plan::StepKind;

struct Workload {
  static constexpr uint32_t none = UINT32_MAX;

  struct Task {
    StepKind kind;
    int32_t rank;
    uint64_t bytes;
    uint32_t dependencies;  // with the start of the task before it in its stream
    uint32_t first_successor;
    uint32_t next_in_stream = none;
    uint32_t partner = none;  // of a message, its other end; of a collective, its meeting
    uint32_t pieces = 1;
  };

  // A direct algorithm's run. It starts when all have come, and keeps each of them busy.
  struct Meeting {
    double seconds = 0;
    std::vector<uint32_t> tasks;
  };

  std::span<const uint32_t> successors_of(uint32_t task) const {
    const size_t end = task + 1 < tasks.size() ? tasks[task + 1].first_successor : successors.size();
    return {successors.data() + tasks[task].first_successor, successors.data() + end};
  }

  std::vector<Task> tasks;  // by rank
  std::vector<uint32_t> successors;
  std::vector<Meeting> meetings;
  uint64_t messages = 0;
};

class WorkloadBuilder {
 public:
  // Ranks come in order. The `peer` of a collective step is the number of its meeting.
  void add_rank(const plan::Program& program);
  const Workload& so_far() const { return workload_; }
  // The meetings' times are the caller's to set. Throws Error if a message lacks its other end.
  Workload finish();

 private:
  struct End {
    int32_t source, target;
    uint64_t tag;
    uint32_t task;

    auto operator<=>(const End&) const = default;
  };

  Workload workload_;
  int32_t ranks_ = 0;
  std::vector<End> sends_, receives_;
};

}  // namespace colltool::predict
