#pragma once

#include <atomic>
#include <cfenv>

#include "engine/execution.hpp"

namespace colltool::engine {

// Which bindings a progress thread may advance for an operation.
enum class Background : uint8_t { none, without_messages, any };

// One execution of a binding, in any form. Its owner may touch it again once it is done.
class Operation : public Execution {
 public:
  Background background = Background::none;

  bool suits_background() const {
    return background == Background::any || (background == Background::without_messages && !binding->plan);
  }
  bool is_done() const { return is_done_.load(std::memory_order_acquire); }
  // Once done: 0, or why it failed.
  int error() const { return error_; }

 private:
  friend class Queue;

  Operation* next_ = nullptr;
  bool has_begun_ = false;
  int error_ = 0;
  femode_t floating_mode_{};         // of the thread that started it
  std::atomic<bool> is_done_{true};  // released by whichever thread finishes it
};

}  // namespace colltool::engine
