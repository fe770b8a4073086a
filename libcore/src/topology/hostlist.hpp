#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace colltool::topology {

constexpr size_t max_hostlist_names = 1 << 20;

// The names in one of Slurm's hostlists, such as "gpu1,r[0-1]n[08-11]". Throws Error.
std::vector<std::string> expand_hostlist(std::string_view list);

}  // namespace colltool::topology
