// The switches or blocks that one of Slurm's files lists, linked into levels.
#pragma once

#include <string>
#include <unordered_map>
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

// Collects what a reader finds. All functions throw Error, for which `line` is then the place.
class SwitchList {
 public:
  size_t line = 1;

  bool empty() const { return switches_.empty(); }
  bool has_block_sizes() const { return !block_sizes_.empty(); }

  // `nodes` and `children` are hostlists.
  void add_switch(const std::string& name, const std::string& nodes, const std::string& children);
  void add_block(const std::string& name, const std::string& nodes);
  void add_block_size(const std::string& text);

  // A block is a leaf, and each larger block size adds a level.
  std::vector<Switch> finish();

 private:
  std::vector<std::string> names_in(const std::string& list);
  void add(const std::string& name, const std::string& nodes, bool is_block);
  void join_blocks();
  void link_switches();
  [[noreturn]] void report_cycle(const std::vector<size_t>& unsettled_children);

  size_t name_count_ = 0;
  bool has_blocks_ = false;
  std::vector<int64_t> block_sizes_;
  std::unordered_map<std::string, size_t> index_;
  std::vector<Switch> switches_;
  std::vector<std::vector<std::string>> children_;  // of each switch
};

}  // namespace colltool::topology
