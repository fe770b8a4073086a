#include "engine/execution.hpp"

#include "engine/plan_execution.hpp"

namespace colltool::engine {

Execution::Execution() = default;
Execution::Execution(Execution&&) noexcept = default;
Execution::~Execution() = default;

colltool_progress Execution::start_with_messages(const colltool_operands& operands, Transport* transport) {
  if (method_->plan) {
    if (!plan_) plan_ = std::make_unique<PlanExecution>();
    plan_->start(*method_, operands);
    const colltool_progress progress = advance_with_messages();
    return progress == COLLTOOL_WAITING ? COLLTOOL_MOVED : progress;
  }
  if (method_->native == nullptr) return COLLTOOL_DONE;
  transport_ = transport;
  error_ = method_->native->start(operands, method_->may_block ? nullptr : &native_ticket_);
  return error_ != 0 ? COLLTOOL_FAILED : method_->may_block ? COLLTOOL_DONE : COLLTOOL_MOVED;
}

colltool_progress Execution::advance_with_messages() {
  if (method_->plan) return plan_->advance(error_);
  bool done = false;
  error_ = transport_->test(native_ticket_, done);
  return error_ != 0 ? COLLTOOL_FAILED : done ? COLLTOOL_DONE : COLLTOOL_WAITING;
}

}  // namespace colltool::engine
