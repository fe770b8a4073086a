#include "engine/plan_execution.hpp"

#include <cstring>
#include <mutex>
#include <utility>

#include "base/invariant.hpp"
#include "plan/footprint.hpp"

namespace colltool::engine {

using plan::StepKind;

namespace {

// For memory that an abandoned transfer may still write to, at any time.
void set_aside(Buffer& buffer) {
  static std::mutex mutex;
  static auto& kept = *new std::vector<Buffer>;
  const std::scoped_lock lock(mutex);
  if (buffer.data() != nullptr) kept.push_back(std::exchange(buffer, {}));
}

}  // namespace

void PlanExecution::begin(const Execution& execution) {
  binding_ = execution.binding;
  plan_ = &*binding_->plan;
  operands_ = &execution.operands;
  tag_ = binding_->first_tag + execution.lane;
  has_mismatch_ = false;
  const auto window = static_cast<uint32_t>(std::min<uint64_t>(plan_->window, plan_->segments));
  scratch_.fit(plan_->scratch_bytes);
  segment_scratch_.fit(plan_->segment_scratch_bytes * window);
  unfinished_segments_ = plan_->steps.empty() ? 0 : plan_->segments;
  slots_.assign(window, {});
  unmet_.resize(window * plan_->steps.size());
  turns_.assign(plan_->streams.size(), 0);
  ready_messages_.clear();
  ready_others_.clear();
  in_flight_.clear();
  if (children_.size() < plan_->groups.size()) children_.resize(plan_->groups.size());
  for (Child& child : children_) child.is_running = false;
  for (uint32_t slot = window; slot-- > 0;) open_segment(slot, slot);
}

void PlanExecution::open_segment(uint32_t slot, uint64_t segment) {
  slots_[slot] = {segment, plan_->steps.size()};
  // Backwards, since the ready lists are stacks.
  for (auto step = static_cast<uint32_t>(plan_->steps.size()); step-- > 0;) {
    unmet_dependencies({slot, step}) = plan_->steps[step].dependencies;
    make_ready_if_its_turn({slot, step});
  }
}

void PlanExecution::make_ready_if_its_turn(Task task) {
  if (unmet_dependencies(task) != 0) return;
  const plan::Step& step = plan_->steps[task.step];
  if (step.stream >= 0 &&
      turns_[step.stream] != slots_[task.slot].segment * plan_->streams[step.stream].size() + step.position)
    return;
  (step.kind == StepKind::send || step.kind == StepKind::recv ? ready_messages_ : ready_others_)
      .push_back(task);
}

void PlanExecution::pass_turn(int32_t stream) {
  const std::vector<uint32_t>& steps = plan_->streams[stream];
  const uint64_t turn = ++turns_[stream];
  const uint64_t segment = turn / steps.size();
  const auto slot = static_cast<uint32_t>(segment % slots_.size());
  if (slots_[slot].segment == segment) make_ready_if_its_turn({slot, steps[turn % steps.size()]});
}

void PlanExecution::finish(Task task) {
  has_moved_ = true;
  const plan::Step& step = plan_->steps[task.step];
  for (uint32_t i = step.successor_count; i-- > 0;) {
    const Task successor{task.slot, plan_->successors[step.first_successor + i]};
    --unmet_dependencies(successor);
    make_ready_if_its_turn(successor);
  }
  Slot& slot = slots_[task.slot];
  if (--slot.unfinished_steps != 0) return;
  --unfinished_segments_;
  if (slot.segment + slots_.size() < plan_->segments) open_segment(task.slot, slot.segment + slots_.size());
}

std::byte* PlanExecution::address(colltool_place place, uint64_t segment) const {
  const void* bases[] = {operands_->send, operands_->recv, scratch_.data(), segment_scratch_.data()};
  // In integers, since the base is null where offsets are absolute addresses.
  return reinterpret_cast<std::byte*>(reinterpret_cast<uintptr_t>(bases[place.buffer]) +
                                      plan_->offset_in_segment(place, segment));
}

int PlanExecution::launch(Task task) {
  has_moved_ = true;
  const plan::Step& step = plan_->steps[task.step];
  const uint64_t segment = slots_[task.slot].segment;
  const uint64_t bytes = plan_->bytes_in_segment(step, segment);
  if (bytes == 0 && (segment != 0 || step.stream < 0)) {
    if (step.stream >= 0) pass_turn(step.stream);
  } else if (step.kind == StepKind::collective) {
    return launch_child(task, step, segment, bytes);
  } else if (step.kind == StepKind::send || step.kind == StepKind::recv) {
    return launch_message(task, step, segment, bytes);
  } else if (step.kind == StepKind::copy) {
    std::memmove(address(step.to, segment), address(step.from, segment), bytes);
  } else if (step.kind == StepKind::reduce) {
    const colltool_reducer* reducer =
        step.peer < 0 ? operands_->reducer : binding_->reducers[step.peer].get();
    reducer->apply(reducer, address(step.to, segment), address(step.from, segment),
                   address(step.right, segment), bytes);
  }
  finish(task);
  return 0;
}

int PlanExecution::launch_message(Task task, const plan::Step& step, uint64_t segment, uint64_t bytes) {
  Transport& transport = *binding_->transport;
  const int peer = binding_->peers[step.peer];
  Ticket ticket = 0;
  const int error = step.kind == StepKind::send
                        ? transport.send(address(step.from, segment), bytes, peer, tag_, ticket)
                        : transport.recv(address(step.to, segment), bytes, peer, tag_, ticket);
  if (error != 0) return error;
  in_flight_.push_back({task, ticket});
  pass_turn(step.stream);
  return 0;
}

int PlanExecution::launch_child(Task task, const plan::Step& step, uint64_t segment, uint64_t bytes) {
  const plan::SubgroupCall& call = plan_->subgroup_calls[step.peer];
  Child& child = children_[call.group];
  child.task = task;
  child.is_running = true;
  Execution& execution = child.execution;
  execution.operands = {address(step.from, segment), address(step.to, segment), operands_->reducer,
                        plan::subgroup_call(*plan_, step, operands_->call)};
  execution.operands.call.bytes = bytes;
  const bool is_shorter = bytes != plan_->bytes_in_segment(step, 0);
  execution.binding = binding_->children[2 * step.peer + (is_shorter ? 1 : 0)].get();
  COLLTOOL_INVARIANT(execution.binding != nullptr);
  return settle_child(child, execution.begin());
}

// Peers depend on this rank's remaining steps, so a mismatch is kept for the end.
int PlanExecution::unless_mismatch(int error) {
  has_mismatch_ |= error == size_mismatch;
  return error == size_mismatch ? 0 : error;
}

// A group runs one collective at a time, so its turn passes only at the end.
int PlanExecution::settle_child(Child& child, colltool_progress progress) {
  has_moved_ |= progress != COLLTOOL_WAITING;
  if (!has_ended(progress)) return 0;
  if (const int error = progress == COLLTOOL_FAILED ? unless_mismatch(child.execution.failure()) : 0)
    return error;
  child.is_running = false;
  pass_turn(plan_->steps[child.task.step].stream);
  finish(child.task);
  return 0;
}

int PlanExecution::poll() {
  for (size_t i = 0; i < in_flight_.size();) {
    bool done = false;
    const int error = binding_->transport->test(in_flight_[i].ticket, done);
    if (error == 0 && !done) {
      ++i;
      continue;
    }
    const Task task = in_flight_[i].task;
    in_flight_[i] = in_flight_.back();
    in_flight_.pop_back();
    if (unless_mismatch(error) != 0) return error;
    finish(task);
  }
  for (Child& child : children_) {
    if (const int error = child.is_running ? settle_child(child, child.execution.advance()) : 0) return error;
  }
  return 0;
}

colltool_progress PlanExecution::advance(int& error) {
  constexpr int most_local_steps = 16;  // before looking at the messages again
  has_moved_ = false;
  error = poll();
  for (int local_steps = 0; error == 0 && local_steps < most_local_steps;) {
    std::vector<Task>& ready = ready_messages_.empty() ? ready_others_ : ready_messages_;
    if (ready.empty()) break;
    local_steps += ready_messages_.empty() ? 1 : 0;
    const Task task = ready.back();
    ready.pop_back();
    error = launch(task);
  }
  if (error != 0) {
    for (Message& message : in_flight_) binding_->transport->abandon(message.ticket);
    set_aside(scratch_);
    set_aside(segment_scratch_);
    return COLLTOOL_FAILED;
  }
  if (unfinished_segments_ != 0) return has_moved_ ? COLLTOOL_MOVED : COLLTOOL_WAITING;
  scratch_.trim();
  segment_scratch_.trim();
  COLLTOOL_INVARIANT(in_flight_.empty());
  if (!has_mismatch_) return COLLTOOL_DONE;
  error = size_mismatch;
  return COLLTOOL_FAILED;
}

}  // namespace colltool::engine
