#pragma once

#include <memory>

#include "engine/method.hpp"

namespace colltool::engine {

class PlanExecution;

// Steps through one method without ever waiting for a peer. It can be reused, and keeps its memory.
class Execution {
 public:
  Execution();
  Execution(Execution&&) noexcept;
  ~Execution();

  // Both arguments must stay valid until the result is done or failed. `transport` tests native tickets.
  colltool_progress start(const Method& method, const colltool_operands& operands,
                          Transport* transport = nullptr) {
    method_ = &method;
    error_ = direct_algorithm_failed;
    if (method.kernel != nullptr) return method.kernel->start(method.state, &operands, method.parameters);
    return start_with_messages(operands, transport);
  }

  colltool_progress advance() {
    return method_->kernel != nullptr ? method_->kernel->advance(method_->state) : advance_with_messages();
  }

  // After a failure.
  int error() const { return error_; }

 private:
  colltool_progress start_with_messages(const colltool_operands& operands, Transport* transport);
  colltool_progress advance_with_messages();

  const Method* method_ = nullptr;
  int error_ = 0;
  Transport* transport_ = nullptr;
  Ticket native_ticket_ = 0;
  std::unique_ptr<PlanExecution> plan_;
};

}  // namespace colltool::engine
