// The times of one or two reports by collective and size, whichever algorithms served.
#pragma once

#include <span>

#include "base/table.hpp"
#include "observe/report/report.hpp"

namespace colltool::reports {

// Means over all ranks of the job.
struct Times {
  uint64_t count = 0;
  double seconds = 0, wait_seconds = 0, unsplit_seconds = 0;
};

struct Group {
  std::string collective;
  int ranks = 0;  // 0 in a total for the collective
  uint64_t min_bytes = UINT64_MAX, max_bytes = 0;
  std::vector<Times> times;  // one for each report

  // As in "bcast 4K-6K on 16".
  std::string name() const;
};

// The costliest first.
std::vector<Group> group_calls(std::span<const observe::Report> reports, bool by_size);

// Program, MPI, hosts and so on, with a column for each report.
Table table_of_facts(std::span<const observe::Report> reports, const std::vector<std::string>& names);

// These are for two reports, called A and B.
std::vector<std::string> verdict_on_change(std::span<const observe::Report> reports);
Table table_of_changes(std::span<const observe::Report> reports, bool by_size);
std::string comparison_as_text(std::span<const observe::Report> reports,
                               const std::vector<std::string>& names);
std::string comparison_as_json(std::span<const observe::Report> reports);

}  // namespace colltool::reports
