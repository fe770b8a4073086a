// Scan and exscan through leaders. Each group's total goes up the stages. On the way down, a leader puts the
// prefix of all ranks before its group in front of its own operand, so that one more scan of the group gives
// every member its prefix.
// Preconditions: none. Only runs of consecutive ranks are grouped, even if the operation commutes.
// Cost: a reduce and a scan in each stage below the top, and an exscan there. Pipelined, the slowest stage's,
// plus one segment through the others.
#include <optional>

#include "algorithms.hpp"

namespace colltool::hier {

void scan_through(const Steps& steps, const Hierarchy& hierarchy) {
  Builder& b = steps.builder;
  const uint64_t bytes = b.call.bytes;
  const bool is_inclusive = b.call.collective == COLLTOOL_SCAN;
  std::vector<Place> totals = {b.input()};  // of the ranks that this one stands for, by stage
  for (const Stage& stage : hierarchy.stages) {
    if (!stage.is_top)
      totals.push_back(reduce_in(steps, stage, totals.back(), b.scratch(stage.heads() ? bytes : 0), bytes));
  }

  std::optional<Place> prefix;  // of the ranks before this one, once it is known and if there are any
  bool has_result = false;
  for (size_t i = hierarchy.stages.size(); i-- > 0;) {
    const Stage& stage = hierarchy.stages[i];
    const bool is_among_singles = stage.parts.largest() == 1,
               in_place = is_among_singles && b.call.in_place != 0;
    const Place operand = prefix && !in_place ? b.scratch(bytes) : totals[i];
    if (prefix) b.reduce(operand, *prefix, totals[i], bytes);
    // The first rank of an exscan may have no recv buffer, but the host MPI wants one.
    const bool has_buffer = is_inclusive || in_place || b.rank != 0;
    const Place result = is_among_singles && has_buffer ? recv_buffer : b.scratch(bytes);
    steps.run(stage,
              {.collective = is_among_singles ? b.call.collective : COLLTOOL_EXSCAN,
               .in_place = in_place,
               .bytes = bytes},
              operand, result, stage.is_top ? 0 : channel_down(steps, hierarchy));
    has_result = is_among_singles && (is_inclusive || stage.own != 0);
    if (stage.own != 0) prefix = result;
  }
  if (has_result) return;
  if (is_inclusive) {
    prefix ? b.reduce(recv_buffer, *prefix, b.input(), bytes) : b.copy(recv_buffer, b.input(), bytes);
  } else if (prefix) {
    b.copy(recv_buffer, *prefix, bytes);
  }
}

}  // namespace colltool::hier
