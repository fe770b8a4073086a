// A whole run of nbc-bench.
#pragma once

#include "bench/choices.hpp"
#include "bench/measure.hpp"

namespace colltool::bench {

// Told the share that is done, and what comes next.
using Progress = std::function<void(double, const std::string&)>;

// An empty list stands for its default.
struct Suite {
  std::vector<Call> calls;
  std::vector<uint64_t> sizes;
  std::vector<Element> elements;
  int root = 0;
  ChoiceFilter filter;
  std::vector<colltool_driver> drivers;
  bool wants_latency = true, wants_overlap = true;
  std::vector<WorkKind> work_kinds;
  double work_seconds = 0;  // 0: as WorkOrder says
  int tests = 0;
  Lateness lateness;
  double seconds = 15;
  std::string omission;  // from prepare: which of the named calls the filter leaves out

  // Fills in the default calls, and throws UsageError for what can be seen to be wrong without ranks.
  void prepare(const registry::Registry& registry);
  // Collective. Throws SharedError.
  Results run(Stage& stage, const Progress& progress) const;
};

}  // namespace colltool::bench
