#include "topology/slurm_conf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/hostlist.hpp"

namespace colltool::topology {
namespace {

constexpr size_t max_switch_levels = 64;
constexpr size_t max_names_in_file = 2 * max_hostlist_names;

using ConfFields = std::map<std::string, std::string>;

std::string checked_conf_key(std::string_view given) {
  static const std::vector<std::string> keys = {"SwitchName", "Switches",   "Nodes",
                                                "BlockName",  "BlockSizes", "LinkSpeed"};
  const std::string lowered = to_lower(given);
  for (const std::string& key : keys) {
    if (to_lower(key) == lowered) return key;
  }
  if (lowered == "ringname") throw Error("rings are not supported, only trees and blocks");
  const std::string suggestion = did_you_mean(given, keys);
  throw Error(fmt::format("unknown key '{}'{}", printable(given.substr(0, 60)),
                          suggestion.empty() ? "; the keys are " + join(keys, ", ") : suggestion));
}

ConfFields conf_fields(std::string_view line) {
  ConfFields fields;
  while (!(line = trim(line)).empty()) {
    if (line.starts_with('-'))
      throw Error(
          "this looks like topology.yaml; write it as a topology.conf, or rely on SLURM_TOPOLOGY_ADDR");
    if (to_lower(line.substr(0, line.find_first_of(" \t"))) == "include")
      throw Error("Include lines are not read; join the files into one, or rely on SLURM_TOPOLOGY_ADDR");
    const size_t equals = line.find('=');
    const std::string_view word = trim(line.substr(0, equals));
    if (equals == std::string_view::npos || word.find_first_of(" \t") != std::string_view::npos) {
      throw Error(fmt::format("expected Key=Value at '{}'; a value with blanks needs double quotes",
                              printable(line.substr(0, 60))));
    }
    const std::string key = checked_conf_key(word);
    line = trim(line.substr(equals + 1));
    const bool is_quoted = line.starts_with('"');
    const size_t end = is_quoted ? line.find('"', 1) : std::min(line.find_first_of(" \t"), line.size());
    if (end == std::string_view::npos) throw Error(key + " has no closing quote");
    const std::string_view value = is_quoted ? line.substr(1, end - 1) : line.substr(0, end);
    const bool may_be_empty = key == "Nodes" || key == "Switches";
    if ((value.empty() && !may_be_empty) || value.find('=') != std::string_view::npos)
      throw Error(key + " has no value");
    if (!fields.emplace(key, value).second)
      throw Error(key + " is given twice; put each switch on its own line");
    line.remove_prefix(end + is_quoted);
  }
  return fields;
}

class ConfReader {
 public:
  std::vector<Switch> read(std::string_view text) {
    std::string statement;
    size_t number = 0;
    for (const std::string& line : split_lines(text)) {
      ++number;
      if (statement.empty()) line_ = number;
      statement += trim(std::string_view(line).substr(0, line.find('#')));
      if (statement.ends_with('\\')) {
        statement.pop_back();
      } else {
        add_statement(conf_fields(std::exchange(statement, "")));
      }
    }
    add_statement(conf_fields(statement));
    if (switches_.empty()) throw Error("there is no SwitchName or BlockName line; is it the right file?");
    if (has_blocks_) {
      join_blocks();
    } else {
      link_switches();
    }
    return std::move(switches_);
  }

  // Where the reader was when it threw.
  size_t line() const { return line_; }

 private:
  // Unlike split(), it keeps leading blank lines, which count.
  static std::vector<std::string> split_lines(std::string_view text) {
    std::vector<std::string> lines(1);
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '\n') {
        lines.emplace_back();
      } else if (text.substr(at, 2) == "\u00a0") {  // The no-break space of text pasted from a web page.
        lines.back() += ' ';
        ++at;
      } else {
        lines.back() += text[at];
      }
    }
    return lines;
  }

  std::vector<std::string> names_in(const std::string& list) {
    std::vector<std::string> names = expand_hostlist(list);
    name_count_ += names.size();
    if (name_count_ > max_names_in_file)
      throw Error(fmt::format("the file lists more than the limit of {} names", max_names_in_file));
    return names;
  }

  void add_statement(ConfFields fields) {
    if (const auto sizes = fields.extract("BlockSizes")) read_block_sizes(sizes.mapped());
    if (fields.empty()) return;
    const bool is_block = fields.contains("BlockName");
    if (is_block == fields.contains("SwitchName")) throw Error("a line needs either SwitchName or BlockName");
    if (!switches_.empty() && is_block != has_blocks_)
      throw Error("the file mixes switches and blocks; keep one kind");
    has_blocks_ = is_block;
    const std::string name = fields[is_block ? "BlockName" : "SwitchName"];
    const bool is_leaf = !fields.contains("Switches");
    if (!is_leaf && (is_block || fields.contains("Nodes"))) {
      throw Error(fmt::format("'{}' needs {}", printable(name),
                              is_block ? "Nodes, not Switches" : "either Nodes or Switches, and not both"));
    }
    if (const auto [known, is_new] = index_.emplace(name, switches_.size()); !is_new) {
      throw Error(fmt::format("'{}' is already defined on line {}; rename or remove one", printable(name),
                              switches_[known->second].line));
    }
    switches_.push_back({.name = name, .nodes = names_in(fields["Nodes"]), .line = line_});
    children_.push_back(names_in(fields["Switches"]));
    switches_.back().is_empty = !is_block && switches_.back().nodes.empty() && children_.back().empty();
  }

  void read_block_sizes(const std::string& list) {
    if (!block_sizes_.empty()) throw Error("BlockSizes is given twice; keep one");
    for (const std::string& item : split(list, ',')) {
      const int64_t size = parse_integer(item).value_or(0);
      const int64_t before = block_sizes_.empty() ? size : block_sizes_.back();
      if (size <= 0 || size % before != 0 || !std::has_single_bit(static_cast<uint64_t>(size / before)) ||
          (size == before && !block_sizes_.empty())) {
        throw Error(
            fmt::format("the block size '{}' must be a positive number, and the one before it times 2, "
                        "4, 8 and so on",
                        printable(item)));
      }
      block_sizes_.push_back(size);
    }
  }

  // Neighbours in the file make up the larger blocks.
  void join_blocks() {
    if (block_sizes_.empty()) block_sizes_ = {1, 2, 4, 8, 16};
    const size_t blocks = switches_.size();
    for (size_t level = 1; level < block_sizes_.size(); ++level) {
      const size_t span = block_sizes_[level] / block_sizes_[0];
      for (size_t first = 0; first < blocks; first += span) {
        const size_t last = std::min(first + span, blocks) - 1;
        for (size_t block = first; block <= last; ++block)
          switches_[block].parents.push_back(switches_.size());
        std::string name = switches_[first].name + (last > first ? "+" + switches_[last].name : "");
        switches_.push_back({.name = std::move(name), .level = level});
      }
    }
  }

  // Levels are settled from the leaves up; what never settles lies on or above a cycle.
  void link_switches() {
    std::vector<size_t> unsettled_children(switches_.size());
    std::vector<size_t> settled;
    for (size_t parent = 0; parent < switches_.size(); ++parent) {
      line_ = switches_[parent].line;
      for (const std::string& child : children_[parent]) {
        if (!index_.contains(child))
          throw Error(
              fmt::format("the switch '{}' is not defined; add a SwitchName line for it", printable(child)));
        switches_[index_[child]].parents.push_back(parent);
      }
      unsettled_children[parent] = children_[parent].size();
      if (children_[parent].empty()) settled.push_back(parent);
    }
    for (size_t next = 0; next < settled.size(); ++next) {
      const Switch& child = switches_[settled[next]];
      line_ = switches_[settled[next]].line;
      if (child.level >= max_switch_levels)
        throw Error(fmt::format("the tree has more than the limit of {} levels", max_switch_levels));
      for (size_t parent : child.parents) {
        switches_[parent].level = std::max(switches_[parent].level, child.level + 1);
        if (--unsettled_children[parent] == 0) settled.push_back(parent);
      }
    }
    if (settled.size() < switches_.size()) report_cycle(unsettled_children);
  }

  [[noreturn]] void report_cycle(const std::vector<size_t>& unsettled_children) {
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
    line_ = switches_[start].line;
    throw Error(fmt::format("the switches form a cycle, {} > {}; Switches must list only those below",
                            printable(cycle), printable(switches_[start].name)));
  }

  size_t line_ = 1;
  size_t name_count_ = 0;
  bool has_blocks_ = false;
  std::vector<int64_t> block_sizes_;
  std::unordered_map<std::string, size_t> index_;
  std::vector<Switch> switches_;
  std::vector<std::vector<std::string>> children_;  // of each switch
};

}  // namespace

std::vector<Switch> parse_topology_conf(std::string_view text, const std::string& path) {
  ConfReader reader;
  try {
    return reader.read(text);
  } catch (const Error& error) {
    throw Error(fmt::format("{}:{}: {}", printable(path), reader.line(), error.what()));
  }
}

}  // namespace colltool::topology
