#pragma once

#include <memory>

#include "engine/binding.hpp"

namespace colltool::engine {

class PlanExecution;

constexpr bool has_ended(colltool_progress progress) {
  return progress == COLLTOOL_DONE || progress == COLLTOOL_FAILED;
}

// Steps through a binding without ever waiting for a peer. It can be reused, and keeps its memory.
class Execution {
 public:
  Execution();
  Execution(Execution&&) noexcept;
  ~Execution();

  // These must not change until the result is done or failed.
  colltool_operands operands{};
  const Binding* binding = nullptr;
  int lane = 0;

  colltool_progress begin() {
    if (binding->start == nullptr) [[unlikely]]
      return begin_indirect();
    return binding->start(binding->state, &operands, binding->parameters.data());
  }

  colltool_progress advance() {
    return binding->start != nullptr ? binding->advance(binding->state) : advance_indirect();
  }

  // After a failure.
  int failure() const { return binding->start != nullptr ? size_mismatch : failure_; }

 private:
  colltool_progress begin_indirect();
  colltool_progress advance_indirect();

  int failure_ = 0;
  Ticket host_ticket_ = 0;
  std::unique_ptr<PlanExecution> plan_;
};

}  // namespace colltool::engine
