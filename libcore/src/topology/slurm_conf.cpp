// topology.conf, of the tree or the block kind.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/slurm_files.hpp"

namespace colltool::topology {
namespace {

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

// Unlike split(), it keeps leading blank lines, which count.
std::vector<std::string> conf_lines(std::string_view text) {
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

void add_conf_statement(ConfFields fields, SwitchList& list) {
  if (const auto sizes = fields.extract("BlockSizes")) {
    if (list.has_block_sizes()) throw Error("BlockSizes is given twice; keep one");
    for (const std::string& size : split(sizes.mapped(), ',')) list.add_block_size(size);
  }
  if (fields.empty()) return;
  const bool is_block = fields.contains("BlockName");
  if (is_block == fields.contains("SwitchName")) throw Error("a line needs either SwitchName or BlockName");
  const std::string name = fields[is_block ? "BlockName" : "SwitchName"];
  if (fields.contains("Switches") && (is_block || fields.contains("Nodes"))) {
    throw Error(fmt::format("'{}' needs {}", printable(name),
                            is_block ? "Nodes, not Switches" : "either Nodes or Switches, and not both"));
  }
  is_block ? list.add_block(name, fields["Nodes"])
           : list.add_switch(name, fields["Nodes"], fields["Switches"]);
}

}  // namespace

NetworkDescription parse_topology_conf(std::string_view text, const std::string& path) {
  SwitchList list;
  try {
    std::string statement;
    size_t number = 0;
    for (const std::string& line : conf_lines(text)) {
      ++number;
      if (statement.empty()) list.line = number;
      statement += trim(std::string_view(line).substr(0, line.find('#')));
      if (statement.ends_with('\\')) {
        statement.pop_back();
      } else {
        add_conf_statement(conf_fields(std::exchange(statement, "")), list);
      }
    }
    add_conf_statement(conf_fields(statement), list);
    if (list.empty()) throw Error("there is no SwitchName or BlockName line; is it the right file?");
    return {list.finish()};
  } catch (const Error& error) {
    throw Error(fmt::format("{}:{}: {}", printable(path), list.line, error.what()));
  }
}

}  // namespace colltool::topology
