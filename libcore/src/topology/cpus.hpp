#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace colltool::topology {

// The operating system's CPU numbers, ascending.
using Cpus = std::vector<int>;

constexpr int max_cpu_number = 65535;

// As in "0,4-7".
std::string format_cpus(const Cpus& cpus);
// Reads that form. Throws Error.
Cpus parse_cpus(std::string_view text);

bool contains(const Cpus& outer, const Cpus& inner);
bool overlap(const Cpus& one, const Cpus& other);
Cpus united(const Cpus& one, const Cpus& other);

}  // namespace colltool::topology
