// Finds CPUs for the progress thread that no rank uses.
#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "topology/bitmap.hpp"
#include "topology/machine.hpp"

namespace colltool::topology {
namespace {

// The busy cores choose in turn, each the nearest spare one left. All ranks play this through alike, so
// ranks on different cores get different results with no exchange.
std::optional<Cpus> spare_core(const Machine& machine, const std::vector<Cpus>& cores, const Cpus& own,
                               const Cpus& taken, int local_rank) {
  std::vector<const Cpus*> spare;
  for (const Cpus& core : cores) {
    if (!overlap(core, taken)) spare.push_back(&core);
  }
  std::vector<const Cpus*> ours;
  for (const Cpus& core : cores) {
    if (spare.empty() || !overlap(core, taken)) continue;
    hwloc_obj_t near = hwloc_get_pu_obj_by_os_index(machine.get(), core[0]);
    auto nearest = spare.end();
    for (; nearest == spare.end() && near != nullptr; near = near->parent) {
      nearest = std::find_if(spare.begin(), spare.end(), [&](const Cpus* candidate) {
        return hwloc_bitmap_isset(near->cpuset, candidate->front()) != 0;
      });
    }
    if (nearest == spare.end()) break;
    if (overlap(core, own)) ours.push_back(*nearest);
    spare.erase(nearest);
  }
  if (ours.empty()) return std::nullopt;
  return *ours[local_rank % ours.size()];  // Ranks with one wide binding differ only in their number.
}

std::optional<Cpus> free_sibling(const std::vector<Cpus>& cores, const Cpus& own, const Cpus& taken,
                                 int local_rank) {
  Cpus siblings;
  for (const Cpus& core : cores) {
    if (!overlap(core, own)) continue;
    std::set_difference(core.begin(), core.end(), taken.begin(), taken.end(), std::back_inserter(siblings));
  }
  if (siblings.empty()) return std::nullopt;
  return Cpus{siblings[local_rank % siblings.size()]};
}

Cpus in_order(const std::vector<int>& cpus) {
  const std::set<int> distinct(cpus.begin(), cpus.end());
  return {distinct.begin(), distinct.end()};
}

}  // namespace

std::optional<Cpus> free_cpus_near(const Machine& machine, std::string_view policy, const Cpus& own,
                                   const Cpus& taken, int local_rank) {
  std::vector<Cpus> cores = *machine.instances("core");
  if (cores.empty()) cores = *machine.instances("pu");
  const Cpus busy = united(own, taken);
  std::optional<Cpus> found;
  if (policy != "sibling") found = spare_core(machine, cores, own, busy, local_rank);
  if (!found && policy != "spare_core") found = free_sibling(cores, own, busy, local_rank);
  return found;
}

std::optional<std::vector<int>> progress_cpus(std::string_view policy, const std::vector<int>& own_cpus,
                                              const std::vector<int>& cpus_of_all_ranks_on_node,
                                              int local_rank) {
  if (policy == "none" || own_cpus.empty()) return std::nullopt;
  if (policy == "same") return own_cpus;
  try {
    // Without devices, whose discovery would start the GPU runtimes.
    const Machine machine = Machine::local(false);
    if (hwloc_topology_is_thissystem(machine.get()) == 0) return std::nullopt;
    return free_cpus_near(machine, policy, in_order(own_cpus), in_order(cpus_of_all_ranks_on_node),
                          local_rank);
  } catch (const Error& error) {
    notice(std::string("the progress thread stays unbound: ") + error.what());
    return std::nullopt;
  }
}

}  // namespace colltool::topology
