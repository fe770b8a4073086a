#include "node/processors.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

namespace colltool::node {
namespace {

std::optional<double> quota_of_folder(const std::string& folder) {
  double quota = 0;
  double period = 0;
  // "max" in version 2, and -1 in version 1, mean that there is none.
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

// One step of bipartite matching: gives `rank` a processor, moving other ranks if need be.
bool seat(size_t rank, std::span<const std::vector<int>> allowed, std::map<int, size_t>& occupant,
          std::set<int>& tried) {
  for (int processor : allowed[rank]) {
    if (occupant.try_emplace(processor, rank).second) return true;
  }
  for (int processor : allowed[rank]) {
    if (!tried.insert(processor).second || !seat(occupant[processor], allowed, occupant, tried)) continue;
    occupant[processor] = rank;
    return true;
  }
  return false;
}

}  // namespace

std::optional<double> processor_quota(const std::string& membership_file, const std::string& mount) {
  std::optional<double> tightest;
  std::ifstream membership(membership_file);
  for (std::string line; std::getline(membership, line);) {  // "id:controllers:path"
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string root = controllers.empty() ? mount : mount + "/cpu";
    for (std::string path = line.substr(second + 1);; path.resize(path.rfind('/'))) {
      if (const auto quota = quota_of_folder(root + path))
        tightest = std::min(*quota, tightest.value_or(*quota));
      if (path.find('/') == std::string::npos) break;
    }
  }
  return tightest;
}

bool must_share_processors(std::span<const std::vector<int>> allowed) {
  std::map<int, size_t> occupant;
  for (size_t rank = 0; rank < allowed.size(); ++rank) {
    if (std::set<int> tried; !seat(rank, allowed, occupant, tried)) return true;
  }
  return false;
}

}  // namespace colltool::node
