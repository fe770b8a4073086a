#pragma once

#include <colltool/plugin/direct.h>

#include <span>
#include <vector>

#include "rtop/object.hpp"

namespace colltool::rtop {

// This rank's part in a batch.
struct Role {
  enum class Pass { fused, in_turn, none };
  Pass pass = Pass::fused;   // with `none` the steps' vectors play no part
  bool gets_results = true;  // otherwise nor do their objects
  int failure = 0;           // to report in place of running
};

// The states of several steps as one message, and the reducer that merges two such messages. A failure on
// one rank travels in the message, so that no peer hangs and all return a code. It calls no MPI, and keeps
// its memory for the next use.
class Batch : public colltool_reducer {
 public:
  Batch();

  // Both fill the message: with the results of running the steps, or with their objects as they are. They
  // return nonzero only if there is no message in which to report it.
  int run(std::span<const colltool_rtop_step> steps, const Role& role = {});
  int adopt(std::span<const colltool_rtop_step> steps);

  // Empty if no step reduces.
  std::span<std::byte> message() { return message_; }
  bool commutative() const { return commutative_; }

  // Hands the reduced message to the steps' objects: merged into them after `run`, in their place after
  // `adopt`.
  int deliver();

 private:
  struct Header {
    int32_t status;
    uint32_t signature;  // of the operators' names and sizes
  };
  struct Part {
    RTOp_RTOp op;
    Counts counts;
    size_t step;
    size_t offset;
    void* destination;
  };

  int lay_out(std::span<const colltool_rtop_step> steps);
  int report(int status);
  int run_into_message(std::span<const colltool_rtop_step> steps, const Role& role);
  void merge(std::byte* to, const std::byte* left, const std::byte* right) const;
  int merge_parts(const std::byte* in, std::byte* inout) const;

  std::vector<Part> parts_;
  std::vector<colltool_rtop_step> redirected_;
  std::vector<std::byte> message_;
  uint32_t signature_ = 0;
  bool commutative_ = true;
  bool adopted_ = false;
  bool gets_results_ = true;
};

}  // namespace colltool::rtop
