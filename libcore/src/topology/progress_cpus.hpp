// Moves the progress thread to CPUs of the job that no rank uses.
#pragma once

#include <optional>
#include <string_view>

#include "topology/machine.hpp"

namespace colltool::topology {

// Binds the calling thread by the policy auto, spare_core, sibling, same or none. Where the policy finds no
// CPU, the binding stays as inherited. A failure gives a notice; it never throws.
void bind_progress_thread(std::string_view policy, const Cpus& own, const Cpus& of_all_ranks_on_node,
                          int local_rank);

// Who may run where on a node.
struct CpuUse {
  Cpus own, of_all_ranks, of_launcher;
};

// The choice of the first three policies, on any machine: within its cpuset and the launcher's CPUs, and
// for auto only if that cpuset is less than the machine.
std::optional<Cpus> free_cpus_near(const Machine& machine, std::string_view policy, const CpuUse& use,
                                   int local_rank);

}  // namespace colltool::topology
