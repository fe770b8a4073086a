// What each collective must leave in the recv buffer.
#pragma once

#include <vector>

#include "base/collective.hpp"

namespace colltool::verify {

// The block must combine the inputs of the ranks [first, end), from `origin` in their buffers on.
struct Expected {
  colltool_block block;
  int first, end;
  int64_t origin;
};

// From the calls of all ranks.
std::vector<Expected> expected_of(const std::vector<colltool_call>& calls, int rank);

}  // namespace colltool::verify
