// What to tune.
#pragma once

#include "bench/case.hpp"
#include "observe/report/report.hpp"
#include "tune/spans.hpp"

namespace colltool::tune {

struct Target {
  bench::Call call;  // Rules hold for all forms of the collective; this is the one to time.
  int ranks = 0;
  Range bytes;
  double share = 0;  // of a reported run, without waiting for the last rank

  bool operator==(const Target&) const = default;
};

// Throws Error if the report names another MPI than the one that would be measured.
void check_mpi_of_report(const observe::Report& report, const std::string& path, const std::string& measured);

// The calls on two or more ranks in a report of `colltool run`, each in its most frequent form, with ranges
// that touch joined. The largest share first. Throws Error, naming `path`.
std::vector<Target> targets_in_report(const observe::Report& report, const std::string& path);

// Divides the time for tuning: by the targets' shares if they have any, and otherwise by the effort that each
// takes.
std::vector<double> shares_of_time(const std::vector<Target>& targets, std::vector<double> efforts);

}  // namespace colltool::tune
