#include "engine/plan_execution.hpp"

#include <cstring>
#include <mutex>
#include <utility>

#include "base/invariant.hpp"

namespace colltool::engine {

using plan::StepKind;

namespace {

// For memory that an abandoned transfer may still write to, at any time.
[[gnu::noinline]] void set_aside(Buffer& buffer) {
  static std::mutex mutex;
  static auto& kept = *new std::vector<Buffer>;
  const std::scoped_lock lock(mutex);
  if (buffer.data() != nullptr) kept.push_back(std::exchange(buffer, {}));
}

[[gnu::noinline]] void copy_pieces(const plan::Step& step, std::byte* to, const std::byte* from) {
  const auto copy = [&, count = int64_t{step.pieces}, to_stride = step.to_stride,
                     from_stride = step.from_stride](auto bytes) {
    for (int64_t at = 0; at < count; ++at) std::memcpy(to + at * to_stride, from + at * from_stride, bytes);
  };
  switch (const size_t bytes = step.bytes / step.pieces) {
    case 4: return copy(std::integral_constant<size_t, 4>());
    case 8: return copy(std::integral_constant<size_t, 8>());
    case 16: return copy(std::integral_constant<size_t, 16>());
    default: return copy(bytes);
  }
}

}  // namespace

[[gnu::flatten]] void PlanExecution::begin(const Execution& execution) {
  binding_ = execution.binding;
  plan_ = &*binding_->plan;
  steps_ = plan_->steps.data();
  operands_ = &execution.operands;
  tag_ = binding_->first_tag + execution.lane;
  has_mismatch_ = false;
  const auto window = static_cast<uint32_t>(std::min<uint64_t>(plan_->window, plan_->segments));
  scratch_.fit(plan_->scratch_bytes);
  segment_scratch_.fit(plan_->segment_scratch_bytes * window);
  unfinished_segments_ = plan_->steps.empty() ? 0 : plan_->segments;
  slots_.resize(window);
  unmet_.resize(window * plan_->steps.size());
  if (plan_->segments > 1) laps_.assign(plan_->streams.size(), 0);
  ready_sends_.clear();
  ready_receives_.clear();
  ready_others_.clear();
  in_flight_.clear();
  tickets_.clear();
  if (children_.size() < plan_->groups.size()) children_.resize(plan_->groups.size());
  for (Child& child : children_) child.is_running = false;
  for (uint32_t slot = window; slot-- > 0;) open_segment(slot, slot);
}

void PlanExecution::open_segment(uint32_t slot, uint64_t segment) {
  const size_t count = plan_->steps.size();
  const uint64_t passed = segment * plan_->segment_bytes;
  const auto base = [](const void* start, uint64_t offset) {
    return reinterpret_cast<uintptr_t>(start) + offset;
  };
  uint32_t* const unmet = unmet_.data() + slot * count;
  slots_[slot] = {
      segment,
      count,
      unmet,
      {base(operands_->send, passed), base(operands_->recv, passed), base(scratch_.data(), passed),
       base(segment_scratch_.data(), slot * plan_->segment_scratch_bytes)}};
  // Backwards, since the ready lists are stacks.
  for (auto at = static_cast<uint32_t>(count); at-- > 0;) {
    const plan::Step& step = steps_[at];
    const bool awaits_turn =
        step.stream >= 0 && (step.position != 0 || (segment != 0 && laps_[step.stream] != segment));
    unmet[at] = step.dependencies + (awaits_turn ? 1 : 0);
    if (unmet[at] == 0) make_ready({slot, at});
  }
}

void PlanExecution::make_ready(Task task) {
  const StepKind kind = steps_[task.step].kind;
  (kind == StepKind::send   ? ready_sends_
   : kind == StepKind::recv ? ready_receives_
                            : ready_others_)
      .push_back(task);
}

void PlanExecution::release(Task task) {
  if (--slots_[task.slot].unmet[task.step] == 0) make_ready(task);
}

void PlanExecution::pass_turn(Task task) {
  const plan::Step& step = steps_[task.step];
  const std::vector<uint32_t>& stream = plan_->streams[step.stream];
  if (step.position + 1 < stream.size()) return release({task.slot, stream[step.position + 1]});
  if (plan_->segments == 1) return;
  const uint32_t next = task.slot + 1 == slots_.size() ? 0 : task.slot + 1;
  if (slots_[next].segment == ++laps_[step.stream]) release({next, stream[0]});
}

void PlanExecution::finish(Task task) {
  has_moved_ = true;
  const plan::Step& step = steps_[task.step];
  for (uint32_t i = step.successor_count; i-- > 0;)
    release({task.slot, plan_->successors[step.first_successor + i]});
  Slot& slot = slots_[task.slot];
  if (--slot.unfinished_steps != 0 || --unfinished_segments_ == 0) return;
  if (slot.segment + slots_.size() < plan_->segments) open_segment(task.slot, slot.segment + slots_.size());
}

std::byte* PlanExecution::address(Task task, colltool_place place) const {
  return reinterpret_cast<std::byte*>(slots_[task.slot].bases[place.buffer] + place.offset);
}

int PlanExecution::launch(Task task) {
  has_moved_ = true;
  const plan::Step& step = steps_[task.step];
  const uint64_t segment = slots_[task.slot].segment;
  const uint64_t bytes = plan_->bytes_in_segment(step, segment);
  if (bytes == 0 && (segment != 0 || step.stream < 0)) {
    if (step.stream >= 0) pass_turn(task);
  } else if (step.kind == StepKind::send || step.kind == StepKind::recv) {
    return launch_message(task, step, bytes);
  } else if (step.kind == StepKind::collective) {
    return launch_child(task, step, bytes);
  } else if (step.kind == StepKind::copy) {
    std::byte *to = address(task, step.to), *from = address(task, step.from);
    step.pieces > 1 ? copy_pieces(step, to, from) : void(std::memmove(to, from, bytes));
  } else if (step.kind == StepKind::reduce) {
    const colltool_reducer* reducer =
        step.peer < 0 ? operands_->reducer : binding_->reducers[step.peer].get();
    reducer->apply(reducer, address(task, step.to), address(task, step.from), address(task, step.right),
                   bytes);
  }
  finish(task);
  return 0;
}

int PlanExecution::launch_message(Task task, const plan::Step& step, uint64_t bytes) {
  Transport& transport = *binding_->transport;
  const int peer = binding_->peers[step.peer];
  Ticket ticket = 0;
  const int error = step.kind == StepKind::send
                        ? transport.send(address(task, step.from), bytes, peer, tag_, ticket)
                        : transport.recv(address(task, step.to), bytes, peer, tag_, ticket);
  if (error != 0) return error;
  in_flight_.push_back(task);
  tickets_.push_back(ticket);
  pass_turn(task);
  return 0;
}

[[gnu::noinline]] int PlanExecution::launch_child(Task task, const plan::Step& step, uint64_t bytes) {
  const plan::SubgroupCall& call = plan_->subgroup_calls[step.peer];
  Child& child = children_[call.group];
  child.task = task;
  child.is_running = true;
  Execution& execution = child.execution;
  execution.operands = {address(task, step.from), address(task, step.to), operands_->reducer,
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
  pass_turn(child.task);
  finish(child.task);
  return 0;
}

// From the back, so that the last can fill the place of one that has ended.
int PlanExecution::poll_messages() {
  std::array<Transport::Ended, Transport::most_tested> ended;
  int failure = 0;
  for (size_t end = tickets_.size(); end > 0;) {
    const size_t first = end - std::min(end, ended.size());
    for (int at = binding_->transport->test_some({tickets_.data() + first, end - first}, ended.data());
         at-- > 0;) {
      const size_t index = first + ended[at].index;
      const Task task = std::exchange(in_flight_[index], in_flight_.back());
      tickets_[index] = tickets_.back();
      in_flight_.pop_back();
      tickets_.pop_back();
      if (unless_mismatch(ended[at].error) != 0) failure = ended[at].error;
      finish(task);
    }
    end = first;
  }
  return failure;
}

[[gnu::noinline]] int PlanExecution::poll_children() {
  for (Child& child : children_) {
    if (const int error = child.is_running ? settle_child(child, child.execution.advance()) : 0) return error;
  }
  return 0;
}

[[gnu::flatten]] colltool_progress PlanExecution::advance(int& error) {
  constexpr int most_local_steps = 16;  // before looking at the messages again
  has_moved_ = false;
  error = poll_messages();
  if (error == 0 && !children_.empty()) error = poll_children();
  for (int local_steps = 0; error == 0 && local_steps < most_local_steps;) {
    std::vector<Task>& ready = !ready_sends_.empty()      ? ready_sends_
                               : !ready_receives_.empty() ? ready_receives_
                                                          : ready_others_;
    if (ready.empty()) break;
    local_steps += &ready == &ready_others_ ? 1 : 0;
    const Task task = ready.back();
    ready.pop_back();
    error = launch(task);
  }
  if (error != 0) {
    for (Ticket& ticket : tickets_) binding_->transport->abandon(ticket);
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
