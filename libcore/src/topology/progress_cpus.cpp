#include "topology/progress_cpus.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "topology/bitmap.hpp"

namespace colltool::topology {
namespace {

const Cpus* take_nearest(const Machine& machine, int cpu, std::vector<const Cpus*>& spare) {
  for (hwloc_obj_t near = hwloc_get_pu_obj_by_os_index(machine.get(), cpu); near != nullptr;
       near = near->parent) {
    const auto found = std::find_if(spare.begin(), spare.end(), [&](const Cpus* core) {
      return hwloc_bitmap_isset(near->cpuset, core->front()) != 0;
    });
    if (found == spare.end()) continue;
    const Cpus* core = *found;
    spare.erase(found);
    return core;
  }
  return nullptr;
}

// The busy CPUs choose in turn, one of each core in a round, and each takes the nearest spare core left.
// All ranks play this through alike, so ranks on different CPUs get different cores with no exchange.
std::optional<Cpus> spare_core(const Machine& machine, const std::vector<Cpus>& cores, const Cpus& own,
                               const Cpus& taken, int local_rank) {
  std::vector<const Cpus*> spare;
  std::vector<std::vector<int>> rounds;
  for (const Cpus& core : cores) {
    size_t round = 0;
    for (int cpu : core) {
      if (!contains(taken, {cpu})) continue;
      rounds.resize(std::max(rounds.size(), round + 1));
      rounds[round++].push_back(cpu);
    }
    if (round == 0) spare.push_back(&core);
  }
  for (const std::vector<int>& round : rounds) {
    std::vector<const Cpus*> ours;
    for (int cpu : round) {
      const Cpus* core = take_nearest(machine, cpu, spare);
      if (core != nullptr && contains(own, {cpu})) ours.push_back(core);
    }
    // Ranks with the same wide binding differ only in their number.
    if (!ours.empty()) return *ours[local_rank % ours.size()];
  }
  return std::nullopt;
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
