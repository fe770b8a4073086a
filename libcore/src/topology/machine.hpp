// One node's hardware.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "topology/cpus.hpp"

struct hwloc_topology;

namespace colltool::topology {

// CPUs that a cgroup forbids are kept, so that ranks in different cgroups see the same machine.
class Machine {
 public:
  // This machine, or the one that HWLOC_XMLFILE or HWLOC_SYNTHETIC describes. Throws Error.
  static Machine local(bool with_devices = true);
  // From the name of an XML file, or from one of hwloc's synthetic descriptions. Throws Error.
  static Machine described_by(const std::string& input);

  hwloc_topology* get() const { return topology_.get(); }
  Cpus cpus() const;
  Cpus allowed_cpus() const;
  // The allowed CPUs of each instance of a level such as "core", "numa" or "l3cache", in hwloc's order,
  // without overlaps. Nothing if the word names no level.
  std::optional<std::vector<Cpus>> instances(const std::string& level) const;

 private:
  explicit Machine(bool with_devices);
  void load_xml(const std::string& path);
  void load_synthetic(const std::string& given);

  std::shared_ptr<hwloc_topology> topology_;
};

// Machine::local(), loaded at the first call.
const Machine& process_machine();

}  // namespace colltool::topology
