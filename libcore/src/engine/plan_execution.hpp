#pragma once

#include <array>
#include <vector>

#include "base/buffer.hpp"
#include "engine/execution.hpp"
#include "plan/footprint.hpp"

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
    uint32_t* unmet;  // for each step: its dependencies, and its turn in its stream
    // Of each buffer in this segment. Integers, since a base is null where offsets are absolute addresses.
    std::array<uintptr_t, plan::buffer_count> bases;
  };
  struct Child {
    Execution execution;
    Task task;
    bool is_running;
  };

  void open_segment(uint32_t slot, uint64_t segment);
  void make_ready(Task task);
  void release(Task task);
  void pass_turn(Task task);
  void finish(Task task);
  std::byte* address(Task task, colltool_place place) const;

  int launch(Task task);
  int launch_message(Task task, const plan::Step& step, uint64_t bytes);
  int launch_child(Task task, const plan::Step& step, uint64_t bytes);
  int settle_child(Child& child, colltool_progress progress);
  int poll_messages();
  int poll_children();
  int unless_mismatch(int error);

  const Binding* binding_ = nullptr;
  const plan::Plan* plan_ = nullptr;
  const plan::Step* steps_ = nullptr;
  const colltool_operands* operands_ = nullptr;
  int tag_ = 0;
  bool has_mismatch_ = false;
  Buffer scratch_, segment_scratch_;

  uint64_t unfinished_segments_ = 0;
  bool has_moved_ = false;
  std::vector<Slot> slots_;
  std::vector<uint32_t> unmet_;
  std::vector<uint64_t> laps_;  // by stream: in how many segments all its steps have had their turn
  // They go in this order, since a peer may be waiting for a send, and none for local work.
  std::vector<Task> ready_sends_, ready_receives_, ready_others_;
  std::vector<Task> in_flight_;
  std::vector<Ticket> tickets_;  // of those
  std::vector<Child> children_;  // by group
};

}  // namespace colltool::engine
