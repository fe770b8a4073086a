// What nbc-bench found. Times are in seconds.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "bench/case.hpp"
#include "bench/statistics.hpp"

namespace colltool::bench {

// Who was timed for a case.
struct Subject {
  Case test;
  bool is_host = false;
  std::string forced;                // the forced choice, or ""
  std::string driver;                // "" unless one was set
  std::string component, algorithm;  // what served the call
  std::string not_run;               // the reason, or ""
  std::string passed_over;           // why the algorithm that a user's rule chose did not serve, or ""

  // "host MPI", or "colltool" with what was forced and the driver.
  std::string name() const;
};

struct LatencyRow : Subject {
  Summary host, colltool;
  std::string host_not_run;

  bool is_compared() const { return not_run.empty() && host_not_run.empty(); }
  double speedup() const { return host.median / colltool.median; }
};

// Medians.
struct OverlapRow : Subject {
  std::string work_kind;
  double communication = 0, work = 0;  // each alone
  double both = 0;
  double work_within = 0, calls_within = 0;  // the parts of `both`
  size_t samples = 0;

  // The share of the shorter activity that doing both at once saves.
  double overlap() const {
    return std::clamp((communication + work - both) / std::min(communication, work), 0.0, 1.0);
  }
  double work_slowdown() const { return work_within / work - 1; }
};

struct Machine {
  std::string node_name, processor, system, mpi, date;
  int ranks = 0, nodes = 0;
  bool oversubscribed = false, thread_multiple = false, starts_by_clock = false;
  std::vector<std::string> bindings;  // the CPUs of the first few ranks
  std::vector<std::string> settings;  // NAME=VALUE
};

struct MeanSpeedup {
  std::string name;
  double geometric_mean;
  size_t cases;
  const LatencyRow* worst;
};

struct Results {
  Machine machine;
  int root = 0, tests = 0, late_rank = -1;
  double late_seconds = 0;
  std::vector<LatencyRow> latency;
  std::vector<OverlapRow> overlap;

  // One for each name among the latency rows that are compared.
  std::vector<MeanSpeedup> mean_speedups() const;
};

}  // namespace colltool::bench
