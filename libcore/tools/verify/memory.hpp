// Symbolic memory: for each byte, whose inputs it combines and how.
#pragma once

#include <array>

#include "plan/check/trace.hpp"
#include "plan/footprint.hpp"
#include "plan/interval_map.hpp"

namespace colltool::verify {

// Sets and expressions are kept as 64-bit hashes, so a value's size does not grow with the ranks.
struct Value {
  int64_t shift = 0;            // the byte at address a comes from address a + shift of the inputs
  uint64_t expression = 0;      // tells apart orders and associations
  uint64_t members = 0;         // the sum of rank_weight over the contributions
  int32_t count = 0;            // of contributions; 0 if the byte was never written
  int32_t first = 0, last = 0;  // the ranks of the leftmost and rightmost operands
  bool in_order = true;         // whether the operands are of consecutive ranks

  bool operator==(const Value&) const = default;
};

uint64_t rank_weight(int rank);

using Memory = std::array<plan::IntervalMap<Value>, plan::buffer_count>;

Memory initial_memory(const colltool_call& call, int ranks, int rank);

// Replays the trace. Throws Fault if what nothing wrote is reduced or reaches the recv buffer, or if a step
// combines unrelated bytes or parts of elements.
void execute(const Programs& programs, const Trace& trace, uint64_t element_bytes,
             std::vector<Memory>& memories);

// Throws Fault unless each rank holds exactly the result of its call. It uses up the memories.
void check_results(const std::vector<colltool_call>& calls, std::vector<Memory>& memories,
                   bool wants_equal_bits);

}  // namespace colltool::verify
