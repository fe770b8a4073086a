#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/control/channel.hpp"

namespace colltool::scheduler {

// A size that the user dictates. Ranks leave from the end, apart from those named.
struct Step {
  int ranks = 0;
  std::vector<int> leavers;
};

// "SIZE" or "SIZE:RANK:RANK...". Throws Error.
Step parse_step(std::string_view text);
// All the ranks that leave a job of `ranks` processes, in order. Throws Error if the step does not fit.
std::vector<int> leavers_of(const Step& step, int ranks);

// A job as the command line or a job file gives it.
struct JobSpec {
  std::string name;
  std::vector<std::string> command;
  int ranks = 1;
  int min_ranks = 1;
  int max_ranks = 1;
  int spares = 0;
  double arrival_seconds = 0;
  double estimate_seconds = 0;  // of its run time; 0: unknown
  double priority = 1;
  std::string model;      // the expression of a scaling model, or ""
  std::string generator;  // likewise
  std::map<std::string, std::string> attributes;
  std::vector<Step> steps;
  Backend backend = Backend::pool;

  int processes_at_launch() const { return ranks + (backend == Backend::pool ? spares : 0); }
};

}  // namespace colltool::scheduler
