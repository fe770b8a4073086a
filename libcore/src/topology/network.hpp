// Where nodes lie in the network, by Slurm's description of it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/settings.hpp"
#include "topology/slurm_files.hpp"

namespace colltool::topology {

struct NetworkPlace {
  std::string node_name;
  // From the leaf up. A level may have none (""), or several ("s0,s1").
  std::vector<std::string> switches;
  std::string why_no_switches;
};

class Network {
 public:
  // One of which nothing is known.
  Network() = default;
  // From the text of a topology.conf, or of a topology.yaml and the name of a topology in it, which may be
  // "". Throws Error.
  Network(const std::string& text, std::string path, const std::string& topology = "");
  // From the file that the setting network_file names, or else from Slurm's own if there is one.
  static Network load(const Settings& settings);
  // Whether the settings ask for a file, which then goes before SLURM_TOPOLOGY_ADDR.
  static bool is_named_in(const Settings& settings);

  bool is_known() const { return !path_.empty(); }
  // Of switches with nothing below them, or "". For a tool to print: in a job, every rank would.
  std::string warning() const;
  // In the order of the file, each once.
  const std::vector<std::string>& nodes() const { return nodes_; }
  // A node that the file lacks is also sought without its domain.
  NetworkPlace place_of(const std::string& node) const;

 private:
  std::string path_;
  std::vector<Switch> switches_;
  std::string why_no_switches_ =
      "nothing describes the network; launch with srun, which sets SLURM_TOPOLOGY_ADDR, or name a "
      "topology.conf or topology.yaml with --network or COLLTOOL_NETWORK_FILE";
  std::vector<std::string> nodes_;
  size_t levels_ = 0;
  std::unordered_map<std::string, std::vector<size_t>> leaves_of_node_;
};

// From the values of SLURM_TOPOLOGY_ADDR and SLURM_TOPOLOGY_ADDR_PATTERN, which may be "". Throws Error.
NetworkPlace parse_topology_address(std::string_view address, std::string_view pattern);
// From this process's environment, if they are set.
std::optional<NetworkPlace> place_from_environment();

// The name of the switch that this node is plugged into, or "". It asks no other process. Throws Error only
// for a file that the settings ask for.
std::string own_leaf_switch(const Settings& settings);

}  // namespace colltool::topology
