#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "rules/layout.hpp"
#include "rules/tree.hpp"
#include "rules/yaml.hpp"

namespace colltool::rules {
namespace {

constexpr int64_t yaml_version = 1;

void require_version(std::string_view text, Place place) {
  const std::optional<int64_t> version = parse_integer(text);
  if (version == yaml_version) return;
  if (version > yaml_version) {
    give_up(place, "version",
            fmt::format("the file has version {}, and this colltool reads only version {}", *version,
                        yaml_version),
            "use a later release of colltool");
  }
  give_up(place, "version", quote(text) + " is no version of this format", "write 'version: 1'");
}

// A later version may use YAML that this one refuses, and then the version is the cause to name.
void blame_later_version(std::string_view text) {
  for_each_line(text, [](const std::vector<Word>& words) {
    if (words.size() != 2 || words[0].place.column != 1 || to_lower(words[0].text) != "version:") return true;
    if (parse_integer(words[1].text) > yaml_version) require_version(words[1].text, words[1].place);
    return false;
  });
}

class YamlReader {
 public:
  explicit YamlReader(Findings& findings) : findings_(findings) {}

  RuleFile read(const TreeNode& root) {
    static const std::vector<std::string> keys = {"version", "origin", "rules"};
    if (root.kind != TreeNode::Kind::map) {
      give_up(root.place, "missing-key", "a rules file is a map with the keys 'version' and 'rules'",
              "start the file with 'version: 1' and 'rules:'");
    }
    check_version(root);
    bool has_rules = false;
    for_each_entry(root, &keys, [&](const std::string& key, const TreeNode& value) {
      if (key == "origin") read_origin(value);
      if (key == "rules") read_rules(value);
      has_rules |= key == "rules";
    });
    if (!has_rules) findings_.error(root.place, "missing-key", "the file has no 'rules'", "add 'rules:'");
    return std::move(file_);
  }

 private:
  // A later version may have other keys, so this comes before any complaint about them.
  void check_version(const TreeNode& root) {
    for (size_t i = 0; i + 1 < root.children.size(); i += 2) {
      if (to_lower(root.children[i].text) != "version") continue;
      const TreeNode& value = root.children[i + 1];
      return require_version(value.text,
                             value.kind == TreeNode::Kind::null ? root.children[i].place : value.place);
    }
    findings_.error(root.place, "version", "the file does not state its version", "add 'version: 1'");
  }

  void bad_value(const TreeNode& value, std::string_view what, std::string remedy) {
    const bool is_text = value.kind == TreeNode::Kind::text;
    findings_.error(value.place, "bad-value",
                    fmt::format("{} is not {}", is_text ? quote(value.text) : "this", what),
                    std::move(remedy));
  }

  // Any key is allowed if `keys` is null.
  template <typename Visit>
  void for_each_entry(const TreeNode& map, const std::vector<std::string>* keys, Visit visit) {
    if (map.kind != TreeNode::Kind::map) return bad_value(map, "a map", "write 'key: value' pairs");
    std::vector<std::string> seen;  // Few: they are known keys, or a rule's parameters.
    seen.reserve(keys != nullptr ? keys->size() : 0);
    for (size_t i = 0; i + 1 < map.children.size() && !findings_.hopeless(); i += 2) {
      const Place place = map.children[i].place;
      const std::string key = to_lower(map.children[i].text);
      TreeNode nothing{TreeNode::Kind::null, place};  // The parser places an absent value on the next line.
      if (keys != nullptr && !find_name(*keys, key)) {
        findings_.error(place, "unknown-key", "unknown key " + quote(key), suggest(key, *keys));
      } else if (find_name(seen, key)) {
        findings_.error(place, "repeated-key", fmt::format("the key {} is given twice", quote(key)),
                        "remove one; a new rule starts with '- '");
      } else {
        seen.push_back(key);
        visit(key, map.children[i + 1].kind == TreeNode::Kind::null ? nothing : map.children[i + 1]);
      }
    }
  }

  void read_origin(const TreeNode& map) {
    static const std::vector<std::string> keys = {"tool", "date", "processor", "mpi", "note"};
    Origin& origin = file_.origin;
    const std::array fields = {&origin.tool, &origin.date, &origin.processor, &origin.mpi, &origin.note};
    for_each_entry(map, &keys, [&](const std::string& key, const TreeNode& value) {
      if (!value.children.empty()) bad_value(value, "a text", "put it in quotes");
      *fields[*find_name(keys, key)] = value.text;
    });
  }

  void read_rules(const TreeNode& list) {
    if (list.kind == TreeNode::Kind::null) return;
    if (list.kind != TreeNode::Kind::list)
      return bad_value(list, "a list of rules", "start each rule with '- '");
    for (const TreeNode& entry : list.children) {
      if (!findings_.hopeless()) read_rule(entry);
    }
  }

  // One name or a list of them, as positions among `names`.
  std::set<int> read_names(const TreeNode& value, const std::vector<std::string>& names,
                           std::string_view kind, std::string_view code) {
    std::set<int> ids;
    const auto read_one = [&](const TreeNode& item) {
      const std::string word = to_lower(item.text);
      if (item.kind != TreeNode::Kind::text) return bad_value(item, "a name", suggest("", names));
      if (const auto id = find_name(names, word)) {
        ids.insert(*id);
      } else if (word == "all") {
        for (int each = 0; each < static_cast<int>(names.size()); ++each) ids.insert(each);
      } else {
        findings_.error(item.place, code, fmt::format("unknown {} {}", kind, quote(item.text)),
                        suggest(word, names));
      }
    };
    if (value.kind != TreeNode::Kind::list || value.children.empty()) {
      read_one(value);
      return ids;
    }
    for (size_t i = 0; i < value.children.size() && !findings_.hopeless(); ++i) read_one(value.children[i]);
    return ids;
  }

  Range read_range(const TreeNode& value, bool is_size) {
    const std::optional<Range> range = parse_range(value.text, is_size);
    if (range && !range->empty() && (is_size || range->max > 0)) return *range;
    bad_value(value, is_size ? "a range of sizes" : "a range of counts",
              is_size ? "write it as in 4K, ..8K, 1M.. or 4K..<64K, with whole numbers, the smaller first"
                      : "write it as in 4, 2..16 or 64.., from 1 up, the smaller first");
    return {};
  }

  std::string read_word(const TreeNode& value) {
    if (trim(value.text).empty()) bad_value(value, "a name", "'colltool plugins' lists the names");
    const std::string word = to_lower(trim(value.text));
    return word == "default" ? "" : word;
  }

  bool read_flag(const TreeNode& value) {
    const std::string word = to_lower(value.text);
    if (word == "true" || word == "yes") return true;
    if (word != "false" && word != "no") bad_value(value, "a truth value", "write true or false");
    return false;
  }

  void read_parameters(const TreeNode& map, Choice& choice) {
    constexpr size_t parameter_limit = 32;
    if (map.children.size() > 2 * parameter_limit) {
      give_up(map.place, "limit", fmt::format("a rule takes at most {} parameters", parameter_limit),
              "'colltool plugins' lists each algorithm's parameters");
    }
    for_each_entry(map, nullptr, [&](const std::string& key, const TreeNode& value) {
      std::optional<int64_t> number = parse_integer(value.text);
      if (!number) number = parse_size(value.text);
      if (!number) return bad_value(value, "a whole number or a size", "write it as in 4 or 64K");
      choice.parameters.emplace_back(key, *number);
    });
  }

  void read_rule(const TreeNode& map) {
    static const std::vector<std::string> keys = {
        "collective",  "level", "ranks",       "nodes",     "ranks_per_node", "oversubscribed",
        "equal_nodes", "bytes", "total_bytes", "component", "algorithm",      "parameters"};
    static const std::vector<std::string> collective_list = collective_names();
    static const std::vector<std::string> level_list = name_list(level_names);
    const size_t errors = findings_.count(Severity::error);
    Rule rule;
    rule.place = map.place;
    std::set<int> collectives;
    std::set<int> levels = {static_cast<int>(Level::global_communicator)};
    for_each_entry(map, &keys, [&](std::string_view key, const TreeNode& value) {
      if (key == "collective") collectives = read_names(value, collective_list, key, "unknown-collective");
      if (key == "level") levels = read_names(value, level_list, key, "unknown-level");
      if (key == "ranks") rule.when.ranks = read_range(value, false);
      if (key == "nodes") rule.when.nodes = read_range(value, false);
      if (key == "ranks_per_node") rule.when.ranks_per_node = read_range(value, false);
      if (key == "oversubscribed") rule.when.oversubscribed = read_flag(value);
      if (key == "equal_nodes") rule.when.equal_nodes = read_flag(value);
      if (key == "bytes") rule.bytes = read_range(value, true);
      if (key == "total_bytes") rule.total_bytes = read_range(value, true);
      if (key == "component") rule.choice.component = read_word(value);
      if (key == "component") rule.choice_place = value.place;
      if (key == "algorithm") rule.choice.algorithm = read_word(value);
      if (key == "parameters") read_parameters(value, rule.choice);
    });
    if (findings_.count(Severity::error) != errors) return;
    if (collectives.empty() || rule.choice_place.line == 0) {
      const char* key = collectives.empty() ? "collective" : "component";
      return findings_.error(map.place, "missing-key", fmt::format("the rule has no '{}'", key),
                             fmt::format("add '{}: NAME'", key));
    }
    rule.for_all = std::ranges::all_of(
        all_collectives, [&](Collective c) { return is_among_neighbors(c) || collectives.contains(c); });
    for (int collective : collectives) {
      for (int level : levels) add(rule, static_cast<Collective>(collective), static_cast<Level>(level));
    }
  }

  void add(Rule rule, Collective collective, Level level) {
    if (file_.rules.size() == rule_limit) refuse_more_rules(rule.place);
    rule.when.collective = collective;
    rule.when.level = level;
    file_.rules.push_back(std::move(rule));
  }

  Findings& findings_;
  RuleFile file_;
};

}  // namespace

RuleFile read_yaml(const std::string& text, Findings& findings) {
  blame_later_version(text);
  return YamlReader(findings).read(parse_yaml(text));
}

}  // namespace colltool::rules
