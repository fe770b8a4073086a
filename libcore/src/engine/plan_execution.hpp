#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "engine/execution.hpp"

namespace colltool::engine {

// The interpreter of plans: it starts each step once its dependencies and its stream allow.
class PlanExecution {
 public:
  // `execution` must stay in place until the result is done or failed.
  void begin(const Execution& execution);
  colltool_progress advance(int& error);

 private:
  // A step of one of the segments in the window.
  struct Task {
    uint32_t slot;
    uint32_t step;
  };
  struct Slot {
    uint64_t segment;
    size_t unfinished_steps;
  };
  struct Message {
    Task task;
    Ticket ticket;
  };
  struct Child {
    Execution execution;
    Task task;
    bool is_running;
  };

  void open_segment(uint32_t slot, uint64_t segment);
  uint32_t& unmet_dependencies(Task task) { return unmet_[task.slot * plan_->steps.size() + task.step]; }
  void make_ready_if_its_turn(Task task);
  void pass_turn(int32_t stream);
  void finish(Task task);
  std::byte* address(colltool_place place, uint64_t segment) const;

  int launch(Task task);
  int launch_message(Task task, const plan::Step& step, uint64_t segment, uint64_t bytes);
  int launch_child(Task task, const plan::Step& step, uint64_t segment, uint64_t bytes);
  int settle_child(Child& child, colltool_progress progress);
  int poll();
  int unless_mismatch(int error);

  const Binding* binding_ = nullptr;
  const plan::Plan* plan_ = nullptr;
  const colltool_operands* operands_ = nullptr;
  int tag_ = 0;
  bool has_mismatch_ = false;
  Buffer scratch_, segment_scratch_;

  uint64_t unfinished_segments_ = 0;
  bool has_moved_ = false;
  std::vector<Slot> slots_;
  std::vector<uint32_t> unmet_;
  std::vector<uint64_t> turns_;  // by stream: how many of its steps have had their turn
  // Messages go before local work, so that peers are not kept waiting by it.
  std::vector<Task> ready_messages_, ready_others_;
  std::vector<Message> in_flight_;
  std::vector<Child> children_;  // by group
};

}  // namespace colltool::engine
