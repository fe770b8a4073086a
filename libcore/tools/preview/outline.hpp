// A machine reduced to the boxes that a picture of it needs.
#pragma once

#include <string>
#include <vector>

#include "topology/machine.hpp"

namespace colltool::preview {

// Things with the same CPUs are one part, as in "Package 0, NUMA node 0, L3 cache 0". The leaves are cores.
struct Part {
  std::string name;
  topology::Cpus cpus;
  std::vector<Part> children;
};

Part outline(const topology::Machine& machine);

}  // namespace colltool::preview
