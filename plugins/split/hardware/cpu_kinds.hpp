// Performance and efficiency cores, which hwloc keeps outside its tree.
#pragma once

#include "strategy.hpp"

namespace colltool::split {

bool is_cpu_kind_hint(std::string_view hint);
void place_by_cpu_kind(const SplitQuery& query, SplitReply reply);
void list_cpu_kinds(const SplitQuery& query, SplitReply reply);

}  // namespace colltool::split
