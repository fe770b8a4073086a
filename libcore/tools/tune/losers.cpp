#include "tune/losers.hpp"

namespace colltool::tune {
namespace {

// The sizes of the same rule for which no other measurement speaks.
Range sizes_resting_on(uint64_t measured, const Problem& problem, const Solution& solution) {
  const uint64_t ruled = problem.ruled_size(measured);
  Range sizes = {ruled, ruled};
  for (const Span& span : solution.spans) {
    if (span.bytes.contains(ruled)) sizes = span.bytes;
  }
  for (uint64_t other : solution.sizes) {
    if (other < measured) sizes.min = std::max(sizes.min, other + 1);
    if (other > measured) sizes.max = std::min(sizes.max, other - 1);
  }
  return sizes;
}

}  // namespace

std::vector<DroppedRule> drop_losers(const Problem& problem, Solution& solution, std::vector<Check>& checks) {
  std::vector<DroppedRule> dropped;
  for (Check& check : checks) {
    if (check.is_default || check.gain_over_defaults >= 1) continue;
    const Range sizes = sizes_resting_on(check.bytes, problem, solution);
    dropped.push_back({check, sizes});
    const Range solved = {solution.spans.front().bytes.min, solution.spans.back().bytes.max};
    solution.spans = overlay(overlay({}, problem.defaults, sizes), solution.spans, solved);

    check.choice = choice_at(problem.defaults, problem.ruled_size(check.bytes));
    check.is_default = true;
    check.seconds *= check.gain_over_defaults;
    check.gain_over_native /= check.gain_over_defaults;
    check.gain_over_defaults = 1;
  }
  return dropped;
}

}  // namespace colltool::tune
