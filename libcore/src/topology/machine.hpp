// One node's hardware, and this process's place in it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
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
  // without repeats. Nothing if the word names no level.
  std::optional<std::vector<Cpus>> instances(const std::string& level) const;

 private:
  explicit Machine(bool with_devices);
  void load_xml(const std::string& path);
  void load_synthetic(const std::string& description);

  std::shared_ptr<hwloc_topology> topology_;
};

// Machine::local(), loaded at the first call.
const Machine& process_machine();

// Reads the CPUs that this process's threads may run on. It loads no topology, and the first call wins.
void record_binding();
// What was recorded, which is done now if need be.
const Cpus& recorded_binding();

// Where to run the progress thread under the policy auto, spare_core, sibling, same or none. Nothing
// means to leave its binding as inherited.
std::optional<std::vector<int>> progress_cpus(std::string_view policy, const std::vector<int>& own_cpus,
                                              const std::vector<int>& cpus_of_all_ranks_on_node,
                                              int local_rank);
// The same for the first three policies, on any machine.
std::optional<Cpus> free_cpus_near(const Machine& machine, std::string_view policy, const Cpus& own,
                                   const Cpus& taken, int local_rank);

}  // namespace colltool::topology
