#pragma once

#include <colltool/plugin/direct.h>

#include <cstddef>
#include <vector>

namespace colltool::reduce {

// A reducer that only keeps copies of its operands, so that any thread may call it. For algorithms that
// declare COLLTOOL_REDUCES_FOR_ITSELF.
class DeferredReducer : public colltool_reducer {
 public:
  DeferredReducer();

  // Before a run whose operands have at most so many bytes in all.
  void begin(size_t operand_bytes);
  // After it: does the reductions, and writes their results.
  void finish(const colltool_reducer& reducer);

 private:
  // Operands are offsets in `copies_`, and the result replaces the right one.
  struct Step {
    size_t left, right, bytes;
    void* to;  // null once a later step has taken the result
  };

  size_t take(const void* operand, size_t bytes);

  std::vector<std::byte> copies_;
  std::vector<Step> steps_;
};

}  // namespace colltool::reduce
