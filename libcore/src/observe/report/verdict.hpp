// A report in words. All texts here are fit for a terminal.
#pragma once

#include "observe/report/report.hpp"

namespace colltool::observe {

// A few lines: the time in collectives, how much of it any library could save, and what to try next.
std::vector<std::string> verdict_on(const Report& report);

std::string percent(double share);
// As in "2.13 ms".
std::string duration(double seconds);
// As in "4K-6K".
std::string sizes_of(const ReportRow& row);
// As in "solve (cg.c:120)" or "libsolver.so+0x1a2b".
std::string name_of_site(const ReportSite& site);

}  // namespace colltool::observe
