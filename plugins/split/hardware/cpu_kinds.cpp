#include "cpu_kinds.hpp"

#include <memory>

#include "locality.hpp"

namespace colltool::split {
namespace {

using OwnedCpus = std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)>;

OwnedCpus no_cpus() { return {hwloc_bitmap_alloc(), hwloc_bitmap_free}; }

struct CpuKind {
  OwnedCpus cpus;
  std::string role;  // "performance", "efficiency", or "" if that is unknown
};

std::vector<CpuKind> cpu_kinds(hwloc_topology_t topology) {
  std::vector<CpuKind> kinds;
  const int count = hwloc_cpukinds_get_nr(topology, 0);
  for (int index = 0; index < count; ++index) {
    OwnedCpus cpus = no_cpus();
    unsigned info_count = 0;
    hwloc_info_s* infos = nullptr;
    int efficiency = -1;
    hwloc_cpukinds_get_info(topology, index, cpus.get(), &efficiency, &info_count, &infos, 0);
    // Kinds run from the weakest up, if hwloc can rank them. Intel's type is surer, since cores of one
    // design may differ in frequency.
    std::string role = count == 1 ? "performance" : "";
    if (count > 1 && efficiency >= 0) role = index > 0 ? "performance" : "efficiency";
    for (unsigned i = 0; i < info_count; ++i) {
      if (std::string_view(infos[i].name) == "CoreType")
        role = std::string_view(infos[i].value) == "IntelCore" ? "performance" : "efficiency";
    }
    kinds.push_back({std::move(cpus), std::move(role)});
  }
  return kinds;
}

OwnedCpus cpus_in_role(const std::vector<CpuKind>& kinds, std::string_view role) {
  OwnedCpus cpus = no_cpus();
  for (const CpuKind& kind : kinds) {
    if (kind.role == role) hwloc_bitmap_or(cpus.get(), cpus.get(), kind.cpus.get());
  }
  return cpus;
}

}  // namespace

bool is_cpu_kind_hint(std::string_view hint) {
  return hint == "cpukind" || hint == "cpukind:performance" || hint == "cpukind:efficiency";
}

void place_by_cpu_kind(const SplitQuery& query, SplitReply reply) {
  const std::vector<CpuKind> kinds = cpu_kinds(query.topology);
  if (kinds.empty()) return reply.none("hwloc knows of no kinds of CPU on this machine");
  if (const auto role = after("cpukind:", query.hint)) {
    const std::string name = std::string(*role) + " cores";
    const OwnedCpus cpus = cpus_in_role(kinds, *role);
    if (hwloc_bitmap_iszero(cpus.get()) != 0)
      return reply.none("hwloc knows of no " + name + " on this machine");
    if (is_within(query.binding, cpus.get())) return reply.group(0, name);
    return refuse_binding(query, reply, "the binding is not within the " + name, move_to(cpus.get()));
  }
  for (size_t index = 0; index < kinds.size(); ++index) {
    if (!is_within(query.binding, kinds[index].cpus.get())) continue;
    const std::string& role = kinds[index].role;
    return reply.group(index,
                       "CPU kind " + std::to_string(index) + (role.empty() ? "" : " (" + role + " cores)"));
  }
  refuse_binding(query, reply, "the binding is not within one kind of CPU", launch_with("core", "cores"));
}

void list_cpu_kinds(const SplitQuery& query, SplitReply reply) {
  const std::vector<CpuKind> kinds = cpu_kinds(query.topology);
  if (kinds.empty()) return;
  reply.offer("cpukind", "a group for each kind of CPU (" + std::to_string(kinds.size()) + " here)");
  for (const std::string role : {"performance", "efficiency"}) {
    const OwnedCpus cpus = cpus_in_role(kinds, role);
    if (hwloc_bitmap_iszero(cpus.get()) == 0 && kinds.size() > 1)
      reply.offer("cpukind:" + role, "the ranks on " + role + " cores", cpus.get());
  }
}

}  // namespace colltool::split
