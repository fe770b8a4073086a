// Reads Slurm's topology.conf, of the tree or the block kind.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace colltool::topology {

struct Switch {
  std::string name;
  size_t level = 0;  // 0 for a leaf, and otherwise one above its highest child
  std::vector<size_t> parents;
  std::vector<std::string> nodes;
  size_t line = 0;
  bool is_empty = false;  // a switch of a tree, with neither nodes nor switches below it
};

// A block is a leaf, and each larger block size adds a level. Throws Error with the file and line.
std::vector<Switch> parse_topology_conf(std::string_view text, const std::string& path);

}  // namespace colltool::topology
