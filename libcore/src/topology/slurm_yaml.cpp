// topology.yaml: a list of named topologies, of which one is read.
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "topology/slurm_files.hpp"

namespace colltool::topology {
namespace {

constexpr size_t max_yaml_bytes = 4 << 20;  // yaml-cpp needs some hundred times as much memory.

class TopologyYaml {
 public:
  SwitchList list;

  NetworkDescription read(const std::string& text, const std::string& path, const std::string& wanted) {
    if (text.size() > max_yaml_bytes)
      throw Error(fmt::format("the file is longer than the limit of {}", format_size(max_yaml_bytes)));
    Fields chosen = choose(only_document(text), wanted);
    const std::string name = text_of(chosen, "topology");
    const std::string kind = kind_of(chosen, name);
    if (kind != "tree" && kind != "block") {
      return {.why_no_switches = fmt::format(
                  "the topology '{}' in {} is of the kind {}, which has no switches{}", name, path, kind,
                  names_.size() > 1 ? "; choose another with --topology or COLLTOOL_NETWORK_TOPOLOGY" : "")};
    }
    kind == "tree" ? read_tree(chosen[kind]) : read_blocks(chosen[kind]);
    if (list.empty()) {
      fail(chosen["topology"], fmt::format("the topology '{}' lists no {}", printable(name),
                                           kind == "tree" ? "switches" : "blocks"));
    }
    return {list.finish()};
  }

 private:
  using Fields = std::map<std::string, YAML::Node>;
  static inline const std::vector<std::string> kinds = {"tree", "block", "flat", "ring", "torus3d"};

  void stand_at(const YAML::Node& node) {
    if (!node.Mark().is_null()) list.line = node.Mark().line + 1;
  }

  [[noreturn]] void fail(const YAML::Node& node, const std::string& problem) {
    stand_at(node);
    throw Error(problem);
  }

  YAML::Node only_document(const std::string& text) {
    // yaml-cpp misreads odd blanks, and scans all open brackets before it objects.
    constexpr int most_open_brackets = 1000;
    size_t number = 0;
    int64_t open = 0;
    for (size_t start = 0; start < text.size(); start = std::min(text.find('\n', start), text.size()) + 1) {
      list.line = ++number;
      const std::string_view line = std::string_view(text).substr(start, text.find('\n', start) - start);
      const std::string_view code = line.substr(0, line.find('#'));
      if (code.find("\u00a0") != std::string_view::npos)
        throw Error("this line has a no-break space, as from a web page; replace it with a plain one");
      if (code.find('\t') < code.find_first_not_of(" \t") && !trim(code).empty())
        throw Error("YAML does not allow a tab as indentation; indent with spaces");
      for (char c : code) {
        open = std::max<int64_t>(open + (c == '[' || c == '{') - (c == ']' || c == '}'), 0);
        if (open > most_open_brackets) throw Error("too many brackets are open here; close them");
      }
    }
    list.line = 1;
    std::vector<YAML::Node> documents;
    try {
      documents = YAML::LoadAll(text);
    } catch (const YAML::Exception& error) {
      list.line = error.mark.line + 1;
      throw Error(fmt::format(
          "this is not valid YAML: {}; check the indentation, and quote a hostlist within {{ }} or [ ]",
          printable(error.msg)));
    }
    std::vector<YAML::Node> filled;
    std::ranges::remove_copy_if(documents, std::back_inserter(filled), &YAML::Node::IsNull);
    if (filled.size() > 1)
      fail(filled[1], "a second YAML document starts here; put all topologies in one list");
    if (filled.empty() || !filled[0].IsSequence() || filled[0].size() == 0)
      throw Error("the file must be a list of topologies, each starting with '- topology: NAME'");
    return filled[0];
  }

  // Slurm adds keys from release to release, so only one that looks misspelt is an error.
  Fields fields_of(const YAML::Node& map, const std::vector<std::string>& keys) {
    if (!map.IsMap()) fail(map, fmt::format("expected '{}: ...' here", keys[0]));
    Fields fields;
    for (const auto& entry : map) {
      const std::string key = to_lower(entry.first.Scalar());
      if (std::ranges::find(keys, key) != keys.end()) {
        if (fields.emplace(key, entry.second).second) continue;
        fail(entry.first, fmt::format("'{}' is given twice; start each entry of a list with '- '", key));
      }
      if (const std::string suggestion = did_you_mean(key, keys); !suggestion.empty())
        fail(entry.first, fmt::format("unknown key '{}'{}", printable(key), suggestion));
    }
    stand_at(map);
    return fields;
  }

  std::vector<YAML::Node> list_of(Fields& fields, const std::string& key) {
    const YAML::Node& node = fields[key];
    if (!node.IsSequence() && !node.IsNull())
      fail(node, fmt::format("'{}' must be a list; start each entry with '- '", key));
    return {node.begin(), node.end()};
  }

  // "" if it is absent. A list of texts counts as one with commas.
  std::string text_of(Fields& fields, const std::string& key) {
    const YAML::Node& node = fields[key];
    if (node.IsScalar()) return node.Scalar();
    if (node.IsMap()) fail(node, fmt::format("'{}' must be a plain text", key));
    std::string text;
    for (const YAML::Node& item : node) {
      if (!item.IsScalar()) fail(item, fmt::format("'{}' must be a plain text, or a list of such", key));
      text += (text.empty() ? "" : ",") + item.Scalar();
      if (text.size() > max_yaml_bytes)
        fail(node, fmt::format("'{}' is longer than the limit of a file", key));
    }
    return text;
  }

  std::string name_in(Fields& fields, const std::string& key) {
    std::string name = text_of(fields, key);
    if (name.empty()) throw Error(fmt::format("this entry has no name; give it '{}: NAME'", key));
    return name;
  }

  bool is_true(Fields& fields, const std::string& key) {
    const YAML::Node& node = fields[key];
    bool value = false;
    if (!node.IsNull() && !YAML::convert<bool>::decode(node, value))
      fail(node, fmt::format("'{}' must be true or false", key));
    return value;
  }

  // As in Slurm, the default is the first that says so, or else the first of all.
  Fields choose(const YAML::Node& topologies, const std::string& wanted) {
    std::vector<std::string> keys = {"topology", "cluster_default"};
    keys.insert(keys.end(), kinds.begin(), kinds.end());
    std::vector<Fields> all;
    std::map<std::string, size_t> lines;
    size_t chosen = SIZE_MAX;
    for (const YAML::Node& entry : topologies) {
      Fields& fields = all.emplace_back(fields_of(entry, keys));
      const std::string& name = names_.emplace_back(name_in(fields, "topology"));
      if (const auto [known, is_new] = lines.emplace(name, list.line); !is_new) {
        throw Error(fmt::format("the topology '{}' is already defined on line {}; rename or remove one",
                                printable(name), known->second));
      }
      const bool is_default = is_true(fields, "cluster_default");
      if (wanted.empty() ? is_default : name == wanted) chosen = std::min(chosen, all.size() - 1);
    }
    if (chosen == SIZE_MAX && !wanted.empty()) {
      fail(topologies, printable(fmt::format("there is no topology '{}'; the file has {}", wanted,
                                             join(names_, ", ").substr(0, 300))));
    }
    return all[chosen == SIZE_MAX ? 0 : chosen];
  }

  std::string kind_of(Fields& fields, const std::string& name) {
    std::vector<std::string> given;
    for (const std::string& kind : kinds) {
      const bool is_denied = kind == "flat" && !fields[kind].IsMap() && !is_true(fields, kind);
      if (fields.contains(kind) && !is_denied) given.push_back(kind);
    }
    if (given.size() == 1) return given[0];
    fail(fields["topology"],
         fmt::format("the topology '{}' needs exactly one of {}; it has {}", printable(name),
                     join(kinds, ", "), given.empty() ? "none" : join(given, " and ")));
  }

  void read_tree(const YAML::Node& tree) {
    if (tree.IsNull()) return;
    Fields outer = fields_of(tree, {"switches"});
    for (const YAML::Node& entry : list_of(outer, "switches")) {
      Fields fields = fields_of(entry, {"switch", "nodes", "children", "switches"});
      const std::string name = name_in(fields, "switch");
      if (fields.contains("switches")) throw Error("the switches below a switch are its 'children'");
      const std::string nodes = text_of(fields, "nodes"), children = text_of(fields, "children");
      if (!nodes.empty() && !children.empty())
        throw Error(fmt::format("'{}' needs either nodes or children, and not both", printable(name)));
      list.add_switch(name, nodes, children);
    }
  }

  void read_blocks(const YAML::Node& block) {
    if (block.IsNull()) return;
    Fields outer = fields_of(block, {"blocks", "block_sizes"});
    stand_at(outer["block_sizes"]);
    for (const std::string& size : split(text_of(outer, "block_sizes"), ',')) list.add_block_size(size);
    for (const YAML::Node& entry : list_of(outer, "blocks")) {
      Fields fields = fields_of(entry, {"block", "nodes"});
      const std::string name = name_in(fields, "block");
      list.add_block(name, text_of(fields, "nodes"));
    }
  }

  std::vector<std::string> names_;  // of all topologies
};

}  // namespace

NetworkDescription parse_topology_yaml(const std::string& text, const std::string& path,
                                       const std::string& name) {
  TopologyYaml reader;
  try {
    return reader.read(text, path, name);
  } catch (const Error& error) {
    throw Error(fmt::format("{}:{}: {}", printable(path), reader.list.line, error.what()));
  }
}

}  // namespace colltool::topology
