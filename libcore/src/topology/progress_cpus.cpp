#include "topology/progress_cpus.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <set>
#include <system_error>

#include "base/notice.hpp"
#include "topology/binding.hpp"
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

std::optional<Cpus> free_cpus_here(std::string_view policy, const Cpus& own, const Cpus& of_all_ranks,
                                   int local_rank) {
  // A parent outside this process's PID namespace shows as 0, which then stands for this thread.
  const CpuUse use = {in_order(own), in_order(of_all_ranks), cpus_of_thread(getppid())};
  if (contains(use.of_all_ranks, use.of_launcher)) return std::nullopt;
  // Without devices, whose discovery would start the GPU runtimes.
  const Machine machine = Machine::local(false);
  if (hwloc_topology_is_thissystem(machine.get()) == 0) return std::nullopt;
  return free_cpus_near(machine, policy, use, local_rank);
}

}  // namespace

std::optional<Cpus> free_cpus_near(const Machine& machine, std::string_view policy, const CpuUse& use,
                                   int local_rank) {
  // With no cpuset, a CPU that no rank uses may as well be another job's.
  if (policy == "auto" && machine.allowed_cpus() == machine.cpus()) return std::nullopt;
  std::vector<Cpus> cores = *machine.instances("core");
  if (cores.empty()) cores = *machine.instances("pu");
  const Cpus busy = united(use.own, use.of_all_ranks);
  const Cpus of_job = united(busy, use.of_launcher);
  for (Cpus& core : cores)
    std::erase_if(core, [&](int cpu) { return !std::ranges::binary_search(of_job, cpu); });
  std::erase(cores, Cpus{});
  std::optional<Cpus> found;
  if (policy != "sibling") found = spare_core(machine, cores, use.own, busy, local_rank);
  if (!found && policy != "spare_core") found = free_sibling(cores, use.own, busy, local_rank);
  return found;
}

void bind_progress_thread(std::string_view policy, const Cpus& own, const Cpus& of_all_ranks_on_node,
                          int local_rank) try {
  if (policy == "none" || own.empty()) return;
  const std::optional<Cpus> cpus =
      policy == "same" ? own : free_cpus_here(policy, own, of_all_ranks_on_node, local_rank);
  if (cpus && !bind_this_thread(*cpus))
    throw std::system_error(errno, std::generic_category(), "cannot bind it to CPUs " + format_cpus(*cpus));
} catch (const std::exception& error) {
  notice(std::string("the progress thread stays where it is: ") + error.what());
}

}  // namespace colltool::topology
