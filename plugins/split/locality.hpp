// For the strategies that compare a binding with the CPUs of some hardware.
#pragma once

#include <hwloc.h>

#include <vector>

#include "strategy.hpp"

namespace colltool::split {

inline bool is_within(hwloc_const_bitmap_t inner, hwloc_const_bitmap_t outer) {
  return hwloc_bitmap_isincluded(inner, outer) != 0;
}

// Of the sets that hold the whole binding, the one with the fewest CPUs; null if none does.
inline hwloc_const_bitmap_t smallest_around(hwloc_const_bitmap_t binding,
                                            const std::vector<hwloc_const_bitmap_t>& sets) {
  hwloc_const_bitmap_t best = nullptr;
  for (hwloc_const_bitmap_t set : sets) {
    if (!is_within(binding, set)) continue;
    if (best == nullptr || hwloc_bitmap_weight(set) < hwloc_bitmap_weight(best)) best = set;
  }
  return best;
}

inline bool touches_any(hwloc_const_bitmap_t binding, const std::vector<hwloc_const_bitmap_t>& sets) {
  for (hwloc_const_bitmap_t set : sets) {
    if (hwloc_bitmap_intersects(binding, set) != 0) return true;
  }
  return false;
}

// For a rank that another binding would give a group.
inline void refuse_binding(const SplitQuery& query, SplitReply reply, const std::string& reason,
                           const std::string& remedy) {
  const bool is_unbound = is_within(hwloc_topology_get_allowed_cpuset(query.topology), query.binding);
  reply.none(reason + (is_unbound ? " (the rank is unbound)" : ""), remedy);
}

inline std::string cpu_list(hwloc_const_bitmap_t cpus) {
  std::string text(hwloc_bitmap_list_snprintf(nullptr, 0, cpus), '\0');
  hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, cpus);
  return text;
}

// The remedy for a rank that is away from the CPUs that the hint asks for.
inline std::string move_to(hwloc_const_bitmap_t cpus) {
  const std::string first = std::to_string(hwloc_bitmap_first(cpus));
  return "bind within CPUs " + cpu_list(cpus) + "; for example, " +
         launch_with("user:" + first + ",...", "map_cpu:" + first + ",...");
}

}  // namespace colltool::split
