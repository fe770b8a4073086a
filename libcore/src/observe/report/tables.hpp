// A report's tables, for a terminal or a page.
#pragma once

#include "base/table.hpp"
#include "observe/report/report.hpp"

namespace colltool::observe {

Table table_of_totals(const Report& report);
// Fills `notes` with the lines that its last column refers to.
Table table_of_rows(const Report& report, std::vector<std::string>& notes);
// The costliest first.
Table table_of_sites(const Report& report, size_t most_sites);

// The verdict, and then all of these.
std::string text_of(const Report& report);

}  // namespace colltool::observe
