#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> topology_settings() {
  using enum Setting::Kind;
  return {
      {"levels",
       words,
       "",
       "Levels within a node for hierarchical collectives, innermost first.",
       {"core", "l2", "l3", "l2cache", "l3cache", "group", "numa", "die", "package", "socket"}},
      {"network_file",
       text,
       "",
       "Slurm's topology.conf or topology.yaml, for splits and levels by switch.",
       {},
       false},
      {"network_topology", text, "", "Which topology of topology.yaml, if not the default.", {}, false},
      {"node_name", text, "", "This node's name in that file, if it is not the host name.", {}, false},
  };
}

}  // namespace colltool
