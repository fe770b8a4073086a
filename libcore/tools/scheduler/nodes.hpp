#pragma once

#include <string>
#include <vector>

#include "scheduler/hosts.hpp"

namespace colltool::scheduler {

// Whether the user has chosen the nodes, in these arguments of a launcher or by its variable for a host file.
bool has_chosen_nodes(const std::vector<std::string>& launcher_words);
// Whether those arguments, the Slurm allocation or another batch system's environment name any other node.
bool spans_nodes(const std::vector<std::string>& launcher_words, const Hosts& allocation);

}  // namespace colltool::scheduler
