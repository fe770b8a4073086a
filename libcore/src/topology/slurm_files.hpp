// Reads Slurm's descriptions of a network. Both functions throw Error with the file and line.
#pragma once

#include <string_view>

#include "topology/switches.hpp"

namespace colltool::topology {

struct NetworkDescription {
  std::vector<Switch> switches;
  std::string why_no_switches;  // for a topology that is neither a tree nor blocks
};

NetworkDescription parse_topology_conf(std::string_view text, const std::string& path);

// The topology of that name, or for "" the cluster's default.
NetworkDescription parse_topology_yaml(const std::string& text, const std::string& path,
                                       const std::string& name);

}  // namespace colltool::topology
