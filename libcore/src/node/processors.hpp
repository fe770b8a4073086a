#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace colltool::node {

// How many processors' worth of time this process's control groups allow, if they set a quota.
std::optional<double> processor_quota(const std::string& membership_file = "/proc/self/cgroup",
                                      const std::string& mount = "/sys/fs/cgroup");

// Whether some of these ranks, each allowed on its list of processors, must share one.
bool must_share_processors(std::span<const std::vector<int>> allowed);

}  // namespace colltool::node
