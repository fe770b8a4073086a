#include "topology/switches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/hostlist.hpp"

namespace colltool::topology {
namespace {

constexpr size_t max_switch_levels = 64;
constexpr size_t max_names_in_file = 2 * max_hostlist_names;

}  // namespace

std::vector<std::string> SwitchList::names_in(const std::string& list) {
  std::vector<std::string> names = expand_hostlist(list);
  name_count_ += names.size();
  if (name_count_ > max_names_in_file)
    throw Error(fmt::format("the file lists more than the limit of {} names", max_names_in_file));
  return names;
}

void SwitchList::add(const std::string& name, const std::string& nodes, bool is_block) {
  if (!switches_.empty() && is_block != has_blocks_)
    throw Error("the file mixes switches and blocks; keep one kind");
  has_blocks_ = is_block;
  if (const auto [known, is_new] = index_.emplace(name, switches_.size()); !is_new) {
    throw Error(fmt::format("'{}' is already defined on line {}; rename or remove one", printable(name),
                            switches_[known->second].line));
  }
  switches_.push_back({.name = name, .nodes = names_in(nodes), .line = line});
}

void SwitchList::add_switch(const std::string& name, const std::string& nodes, const std::string& children) {
  add(name, nodes, /*is_block=*/false);
  children_.push_back(names_in(children));
  switches_.back().is_empty = switches_.back().nodes.empty() && children_.back().empty();
}

void SwitchList::add_block(const std::string& name, const std::string& nodes) {
  add(name, nodes, /*is_block=*/true);
}

void SwitchList::add_block_size(const std::string& text) {
  const int64_t size = parse_integer(text).value_or(0);
  const int64_t before = block_sizes_.empty() ? size : block_sizes_.back();
  if (size <= 0 || size % before != 0 || !std::has_single_bit(static_cast<uint64_t>(size / before)) ||
      (size == before && !block_sizes_.empty())) {
    throw Error(
        fmt::format("the block size '{}' must be a positive number, and the one before it times 2, "
                    "4, 8 and so on",
                    printable(text)));
  }
  block_sizes_.push_back(size);
}

std::vector<Switch> SwitchList::finish() {
  has_blocks_ ? join_blocks() : link_switches();
  return std::move(switches_);
}

// Neighbours in the file make up the larger blocks.
void SwitchList::join_blocks() {
  if (block_sizes_.empty()) block_sizes_ = {1, 2, 4, 8, 16};
  const size_t blocks = switches_.size();
  for (size_t level = 1; level < block_sizes_.size(); ++level) {
    const size_t span = block_sizes_[level] / block_sizes_[0];
    for (size_t first = 0; first < blocks; first += span) {
      const size_t last = std::min(first + span, blocks) - 1;
      for (size_t block = first; block <= last; ++block) switches_[block].parents.push_back(switches_.size());
      std::string name = switches_[first].name + (last > first ? "+" + switches_[last].name : "");
      switches_.push_back({.name = std::move(name), .level = level});
    }
  }
}

// Levels are settled from the leaves up; what never settles lies on or above a cycle.
void SwitchList::link_switches() {
  std::vector<size_t> unsettled_children(switches_.size());
  std::vector<size_t> settled;
  for (size_t parent = 0; parent < switches_.size(); ++parent) {
    line = switches_[parent].line;
    for (const std::string& child : children_[parent]) {
      if (!index_.contains(child))
        throw Error(fmt::format("the switch '{}' is not defined; add it to the file", printable(child)));
      switches_[index_[child]].parents.push_back(parent);
    }
    unsettled_children[parent] = children_[parent].size();
    if (children_[parent].empty()) settled.push_back(parent);
  }
  for (size_t next = 0; next < settled.size(); ++next) {
    const Switch& child = switches_[settled[next]];
    line = switches_[settled[next]].line;
    if (child.level >= max_switch_levels)
      throw Error(fmt::format("the tree has more than the limit of {} levels", max_switch_levels));
    for (size_t parent : child.parents) {
      switches_[parent].level = std::max(switches_[parent].level, child.level + 1);
      if (--unsettled_children[parent] == 0) settled.push_back(parent);
    }
  }
  if (settled.size() < switches_.size()) report_cycle(unsettled_children);
}

void SwitchList::report_cycle(const std::vector<size_t>& unsettled_children) {
  const auto child_of = [&](size_t parent) {
    return index_[*std::find_if(
        children_[parent].begin(), children_[parent].end(),
        [&](const std::string& child) { return unsettled_children[index_[child]] > 0; })];
  };
  size_t start = 0;
  while (unsettled_children[start] == 0) ++start;
  for (std::vector<bool> seen(switches_.size()); !seen[start]; start = child_of(start)) seen[start] = true;
  std::string cycle = switches_[start].name;
  for (size_t at = child_of(start); at != start && cycle.size() < 200; at = child_of(at))
    cycle += " > " + switches_[at].name;
  line = switches_[start].line;
  throw Error(fmt::format("the switches form a cycle, {} > {}; a switch must list only those below it",
                          printable(cycle), printable(switches_[start].name)));
}

}  // namespace colltool::topology
