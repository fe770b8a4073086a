// What a run of tune achieved, by a measurement of its own after the search.
#pragma once

#include "bench/case.hpp"
#include "tune/spans.hpp"

namespace colltool::tune {

// The call inside which a level's choice was timed.
struct WholeCall {
  bench::Call call;
  int ranks = 0;
  uint64_t bytes = 0;
  Choice choice;
};

struct Check {
  bench::Call call;
  int ranks = 0;
  uint64_t bytes = 0;  // 0 where rules see no size
  Choice choice;       // of the written file
  bool is_default = false;
  double seconds = 0;
  double gain_over_defaults = 1, gain_over_native = 1;  // their time over this one; infinite if not run
  rules::Level level = rules::Level::global_communicator;
  WholeCall within;  // For a level, the time and the gain are this call's.
};

// A choice that was slower than the defaults, and is not in the file.
struct DroppedRule {
  Check check;
  Range bytes;
};

// An environment variable and its value.
using Variable = std::pair<std::string, std::string>;

struct Outcome {
  std::string file;
  std::string mpi;   // the one measured
  size_t rules = 0;  // in the file
  size_t sizes_skipped = 0;
  std::vector<Check> checks;
  std::vector<DroppedRule> dropped;
  std::vector<Check> levels;
  std::vector<DroppedRule> dropped_levels;
  // With --host-rules, what makes the host obey the file. The defaults are then the host's own choices.
  std::vector<Variable> variables;

  std::string text() const;
  std::string json() const;
};

}  // namespace colltool::tune
