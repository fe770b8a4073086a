#pragma once

#include <span>

#include "observe/report/report.hpp"

namespace colltool::reports {

// One page that needs no other file, of one report or of two side by side. `names` are their files'.
std::string page_of(std::span<const observe::Report> reports, const std::vector<std::string>& names);

}  // namespace colltool::reports
