#pragma once

#include "observe/job_sum.hpp"
#include "observe/report/report.hpp"

namespace colltool::observe {

// Gives `report` the rows and times of the sum, and names their call sites.
void fill_report(Report& report, const JobSum& sum);

// Prints the tables or writes the file, as the settings say. Spawned processes get a file of their own.
void publish(const Report& report, const Settings& settings, bool is_spawned);

}  // namespace colltool::observe
