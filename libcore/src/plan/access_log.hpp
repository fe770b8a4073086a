#pragma once

#include <array>
#include <vector>

#include "plan/footprint.hpp"
#include "plan/interval_map.hpp"

namespace colltool::plan {

// Remembers which steps last touched each byte, to tell a new step which of them it must follow.
class AccessLog {
 public:
  // Appends to `conflicts` the other steps that this access must follow, perhaps with repeats. Steps
  // that those already follow are left out.
  void record(uint32_t step, const Region& region, std::vector<uint32_t>& conflicts);
  void clear();

 private:
  static constexpr uint32_t none = UINT32_MAX;
  struct Reader {
    uint32_t step;
    uint32_t next;
  };
  struct Use {
    uint32_t writer = none;
    uint32_t readers = none;  // since that write: a list in readers_, which split pieces share
  };

  std::array<IntervalMap<Use>, buffer_count> buffers_;
  std::vector<Reader> readers_;
};

}  // namespace colltool::plan
