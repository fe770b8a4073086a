// A report as it is stored and shown. colltool-report(1) says what each field means.
#pragma once

#include <optional>
#include <vector>

#include "observe/report/symbols.hpp"

namespace colltool::observe {

inline constexpr const char* exact_sum_note =
    "the sum is exact, and the algorithm is that of the collective that carried it";

struct ReportSite {
  SourcePlace place;
  std::string object;
  uint64_t offset = 0;
  uint64_t count = 0;
  double seconds = 0, wait_seconds = 0;
};

struct ReportRow {
  std::string collective;
  int ranks = 0;
  uint64_t min_bytes = 0, max_bytes = 0;
  std::string component, algorithm, reason;
  uint64_t count = 0, bytes = 0;
  double min_seconds = 0, mean_seconds = 0, max_seconds = 0, share = 0;
  double wait_seconds = 0, unsplit_seconds = 0;
  std::vector<int> late_ranks;
  std::vector<uint64_t> late_counts;
  std::vector<ReportSite> sites;
  std::optional<double> gain, usual_seconds;

  // Of the whole run, for a time that is a mean over this row's ranks.
  double share_of(double seconds) const { return mean_seconds > 0 ? share * seconds / mean_seconds : 0; }
};

// Of some rows. Shares are of the whole run.
struct Total {
  std::string name;
  uint64_t count = 0;
  double share = 0, wait_share = 0, unsplit_share = 0;

  void add(const ReportRow& row);
};

// Over the rows that have one.
struct Gain {
  double over_host;
  double saved_share;  // of the run as it was
};

// Each list has an entry for each rank.
struct ByRank {
  std::vector<double> seconds, wait_seconds, late_seconds;
  std::vector<uint64_t> times_last;
};

struct Report {
  std::string program, mpi, date, job_id;
  std::vector<std::string> hosts;
  int ranks = 1;
  double seconds = 0;
  std::optional<int> aborted_by;
  bool has_learned = false;
  std::vector<ReportRow> calls, file_calls;  // the costliest first
  ByRank by_rank;                            // empty where waiting is not known

  bool knows_waiting() const { return !by_rank.seconds.empty(); }
  // Of both lists, the costliest first.
  std::vector<const ReportRow*> rows() const;
  Total total() const;
  std::vector<Total> totals_by_collective() const;
  std::optional<Gain> gain() const;
};

std::string json_of(const Report& report);

}  // namespace colltool::observe
