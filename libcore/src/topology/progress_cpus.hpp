// Finds CPUs for the progress thread that no rank uses.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "topology/machine.hpp"

namespace colltool::topology {

// Where to run the progress thread under the policy auto, spare_core, sibling, same or none. Nothing
// means to leave its binding as inherited.
std::optional<std::vector<int>> progress_cpus(std::string_view policy, const std::vector<int>& own_cpus,
                                              const std::vector<int>& cpus_of_all_ranks_on_node,
                                              int local_rank);
// The same for the first three policies, on any machine.
std::optional<Cpus> free_cpus_near(const Machine& machine, std::string_view policy, const Cpus& own,
                                   const Cpus& taken, int local_rank);

}  // namespace colltool::topology
