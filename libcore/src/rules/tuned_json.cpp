#include "rules/tuned_json.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "rules/open_mpi.hpp"
#include "rules/range_set.hpp"

namespace colltool::rules {
namespace {

class TunedJsonReader {
 public:
  TunedJsonReader(Target target, Findings& findings) : target_(target), findings_(findings) {}

  std::vector<Rule> read(const TreeNode& root) {
    constexpr std::array<std::string_view, 4> keys = {"collectives", "rule_file_version", "module",
                                                      "$schema"};
    const auto [lists, version, module_name, schema] = fields(root, keys);
    if (version != nullptr && version->text != "3") {
      findings_.warning(
          version->place, "version",
          fmt::format("version {} is unknown, so the file is read as version 3", quote(version->text)),
          "write 3, unless the file is for a later Open MPI");
    }
    const TreeNode& collectives = required(lists, root, "collectives", TreeNode::Kind::map);
    std::map<int, Place> seen;
    for (size_t i = 0; i + 1 < collectives.children.size(); i += 2) {
      const TreeNode& key = collectives.children[i];
      const int id = collective_id(key, i > 0);
      if (const auto [earlier, is_new] = seen.emplace(id, key.place); !is_new) {
        give_up(key.place, "repeated-key",
                fmt::format("{} is also on line {}", quote(key.text), earlier->second.line),
                "merge the two lists");
      }
      read_collective(key, id, of_kind(collectives.children[i + 1], TreeNode::Kind::list));
    }
    return std::move(rules_);
  }

 private:
  std::string spelled(const TreeNode& node) const {
    return target_ == Target::colltool ? to_lower(node.text) : node.text;
  }

  static const TreeNode& of_kind(const TreeNode& node, TreeNode::Kind kind) {
    if (node.kind == kind) return node;
    const bool is_map = kind == TreeNode::Kind::map;
    give_up(node.place, "bad-value", is_map ? "this is not an object" : "this is not an array",
            is_map ? "write { ... }" : "write [ ... ]");
  }

  // The value of each key, or null.
  template <size_t count>
  std::array<const TreeNode*, count> fields(const TreeNode& map,
                                            const std::array<std::string_view, count>& keys) {
    std::array<const TreeNode*, count> found{};
    for (size_t i = 0; i + 1 < of_kind(map, TreeNode::Kind::map).children.size(); i += 2) {
      const TreeNode& key = map.children[i];
      std::optional<int> index = find_name(keys, key.text);
      if (!index) index = find_name(keys, spelled(key));
      if (!index) {
        findings_.warning(key.place, "unknown-key",
                          fmt::format("the unknown key {} is ignored", quote(key.text)),
                          suggest(key.text, name_list(keys)));
      } else if (found[*index] == nullptr) {
        found[*index] = &map.children[i + 1];
      } else {
        findings_.warning(key.place, "repeated-key",
                          fmt::format("the key {} is given twice", quote(key.text)),
                          "remove one; the first counts");
      }
    }
    return found;
  }

  static const TreeNode& required(const TreeNode* value, const TreeNode& map, std::string_view key,
                                  TreeNode::Kind kind) {
    if (value != nullptr) return of_kind(*value, kind);
    give_up(map.place, "missing-key", fmt::format("this object has no \"{}\"", key), "add it");
  }

  static bool is_infinite(const TreeNode* node) {
    return node != nullptr && node->kind == TreeNode::Kind::text &&
           (node->text.starts_with("inf") || node->text.starts_with("Inf") || node->text.starts_with("INF"));
  }

  static uint64_t natural(const TreeNode* node, uint64_t otherwise) {
    if (node == nullptr) return otherwise;
    const std::optional<int64_t> value = parse_integer(node->text);
    if (node->kind == TreeNode::Kind::integer && value && *value >= 0) return *value;
    give_up(node->place, "bad-value", quote(node->text) + " is not a whole number from 0 to 2^63 - 1",
            "write plain digits, with no quotes, unit or exponent");
  }

  static Range range(const TreeNode* min, const TreeNode* max) {
    constexpr uint64_t largest = std::numeric_limits<int64_t>::max();
    return {is_infinite(min) ? largest : natural(min, 0),
            is_infinite(max) ? unbounded : natural(max, unbounded)};
  }

  int collective_id(const TreeNode& key, bool follows_another) {
    const std::string name = spelled(key);
    if (const std::optional<int> id = find_open_mpi_collective(name)) return *id;
    const bool crashes = follows_another && target_ == Target::ompi_6;
    give_up(key.place, crashes ? "crash" : "unknown-collective",
            "unknown collective " + quote(key.text) + (crashes ? ", at which Open MPI 6 crashes" : ""),
            suggest(name, collective_names()));
  }

  void read_collective(const TreeNode& key, int id, const TreeNode& list) {
    algorithms_ = tuned_algorithms(target_, id);
    if (algorithms_.empty()) {
      const std::string message = "tuned has no " + open_mpi_collectives()[id];
      if (target_ == Target::ompi_6 && !list.children.empty()) {
        give_up(key.place, "crash", message + ", and Open MPI 6 crashes on rules for it", "remove them");
      }
      return findings_.warning(key.place, "never-consulted", message, "remove this list");
    }
    for (const TreeNode& entry : list.children) {
      read_communicator(entry, static_cast<Collective>(id), &entry == &list.children.back());
    }
  }

  void read_distribution(const TreeNode& value, Condition& when) {
    const std::vector<std::string> names = {"any", "one-per-node", "single-node"};
    const std::string name = spelled(value);
    if (name == "one-per-node") when.ranks_per_node = {1, 1};
    if (name == "single-node") when.nodes = {1, 1};
    if (find_name(names, name)) return;
    findings_.warning(value.place, "bad-value",
                      quote(value.text) + " is no distribution, and counts as 'any'", suggest(name, names));
  }

  void read_communicator(const TreeNode& entry, Collective collective, bool is_last) {
    constexpr std::array<std::string_view, 4> keys = {"comm_size_min", "comm_size_max",
                                                      "comm_rank_distribution", "rules"};
    const auto [min, max, distribution, list] = fields(entry, keys);
    Rule model{.when = {collective}, .place = entry.place};
    model.when.ranks = range(min, max) & Range{1, unbounded};
    if (distribution != nullptr) read_distribution(*distribution, model.when);
    if (is_infinite(max) && target_ == Target::ompi_6) {
      model.dead = true;
      findings_.warning(max->place, "dead-rule", "Open MPI 6 reads this as -1, so the entry never matches",
                        "leave comm_size_max out");
    }
    RangeSet covered;
    for (const TreeNode& rule : required(list, entry, "rules", TreeNode::Kind::list).children) {
      read_rule(rule, model);
      if (!rules_.back().dead) covered.add(rules_.back().bytes);
    }
    // Later entries get no second try at the sizes that this one leaves open.
    const Range sizes = has_message_size(collective) ? Range{} : Range{0, 0};
    if (!is_last && !model.dead && !covered.missing(sizes).empty()) rules_.push_back(model);
  }

  void read_rule(const TreeNode& node, Rule rule) {
    constexpr std::array<std::string_view, 6> keys = {"msg_size_min",   "msg_size_max",   "alg",
                                                      tuned_columns[0], tuned_columns[1], tuned_columns[2]};
    const auto [min, max, algorithm, fan_out, segment, requests] = fields(node, keys);
    rule.place = node.place;
    rule.choice_place = algorithm != nullptr ? algorithm->place : node.place;
    rule.bytes = range(min, max);
    const auto column = [](const TreeNode* value) { return static_cast<int64_t>(natural(value, 0)); };
    const std::array columns = {column(fan_out), column(segment), column(requests)};
    if (algorithm == nullptr) {
      findings_.warning(node.place, "missing-key", "this rule has no \"alg\", so it only hides later rules",
                        "add it");
    } else if (const std::optional<int64_t> id = algorithm_id(*algorithm, rule.when.collective)) {
      rule.choice = tuned_choice(rule.when.collective, *id, columns);
    } else {
      rule.choice = {"tuned", algorithm->text};
      rule.dead = true;
    }
    rules_.push_back(std::move(rule));
  }

  std::optional<int64_t> algorithm_id(const TreeNode& node, Collective collective) {
    std::string name = to_lower(node.text);
    if (collective == COLLTOOL_ALLGATHER && name == "bruck-k-fanout") return find_name(algorithms_, "bruck");
    const bool renamed = collective == COLLTOOL_ALLGATHER && name == "bruck" && target_ == Target::ompi_6;
    const std::optional<int64_t> id =
        node.kind == TreeNode::Kind::text ? find_name<int64_t>(algorithms_, name) : parse_integer(name);
    if (id && static_cast<uint64_t>(*id) < algorithms_.size() && !renamed) return id;
    findings_.warning(node.place, "unknown-algorithm",
                      fmt::format("tuned has no {} algorithm {}, so this rule is disabled",
                                  name_of(collective), quote(node.text)),
                      renamed ? "write \"bruck-k-fanout\"" : suggest(name, algorithms_));
    return std::nullopt;
  }

  Target target_;
  Findings& findings_;
  std::vector<Rule> rules_;
  std::vector<std::string> algorithms_;
};

}  // namespace

std::vector<Rule> read_tuned_json(const TreeNode& root, Target target, Findings& findings) {
  return TunedJsonReader(target, findings).read(root);
}

}  // namespace colltool::rules
