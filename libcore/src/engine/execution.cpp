#include "engine/execution.hpp"

#include "engine/plan_execution.hpp"

namespace colltool::engine {

Execution::Execution() = default;
Execution::Execution(Execution&&) noexcept = default;
Execution::~Execution() = default;

colltool_progress Execution::begin_indirect() {
  if (binding->plan) {
    if (!plan_) plan_ = std::make_unique<PlanExecution>();
    plan_->begin(*this);
    const colltool_progress progress = plan_->advance(failure_);
    return progress == COLLTOOL_WAITING ? COLLTOOL_MOVED : progress;
  }
  if (binding->host_group != nullptr) {
    failure_ = binding->host_group->start(operands, binding->may_block ? nullptr : &host_ticket_);
    return failure_ != 0 ? COLLTOOL_FAILED : binding->may_block ? COLLTOOL_DONE : COLLTOOL_MOVED;
  }
  if (binding->sit_out != nullptr) binding->sit_out(binding->state);
  return COLLTOOL_DONE;
}

colltool_progress Execution::advance_indirect() {
  if (binding->plan) return plan_->advance(failure_);
  bool done = false;
  failure_ = binding->transport->test(host_ticket_, done);
  return failure_ != 0 ? COLLTOOL_FAILED : done ? COLLTOOL_DONE : COLLTOOL_WAITING;
}

}  // namespace colltool::engine
