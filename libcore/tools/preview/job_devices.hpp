// The GPUs and network cards that a job would use, and how a rank is given one.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "topology/machine.hpp"

struct hwloc_obj;

namespace colltool::preview {

using Variables = std::map<std::string, std::string>;

struct JobDevice {
  std::string name;    // the best known, such as "cuda1" or "mlx5_0"
  std::string bus_id;  // "" if it is not on PCI
  hwloc_obj* object;
  topology::Cpus cpus;  // those close to it
  Variables variables;  // that make a process use it alone
};

// Each list is in the order of hwloc's tree.
struct JobDevices {
  std::vector<JobDevice> gpus, nics;
  std::vector<std::string> notes;
};

// A list of names replaces the choice of that kind, and {"none"} gives none. Throws Error.
JobDevices job_devices(const topology::Machine& machine, const std::vector<std::string>& gpus,
                       const std::vector<std::string>& nics);

}  // namespace colltool::preview
