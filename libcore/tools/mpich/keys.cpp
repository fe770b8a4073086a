#include <fmt/format.h>

#include <climits>
#include <cstdlib>
#include <map>

#include "base/text.hpp"
#include "mpich/reader.hpp"
#include "rules/open_mpi.hpp"
#include "rules/tree.hpp"

namespace colltool::mpich {
namespace {

using rules::Place;
using rules::quote;
using rules::TreeNode;

// That of MPICH's JSON parser.
constexpr size_t deepest_nesting = 32;

constexpr std::array number_quantities = {Quantity::ranks, Quantity::ranks_per_node, Quantity::avg_bytes,
                                          Quantity::total_bytes, Quantity::count};

// Places stay as they are.
void blank_comments(std::string& text) {
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '/' && (text[i + 1] == '/' || text[i + 1] == '*')) {
      const bool is_block = text[i + 1] == '*';
      const size_t close = text.find(is_block ? "*/" : "\n", i + 2);
      if (is_block && close == std::string::npos)
        rules::give_up(rules::PlaceFinder(text).at(i), "syntax", "this comment has no end",
                       "close it with */");
      const size_t end = is_block ? close + 2 : std::min(close, text.size());
      std::replace_if(
          &text[i], text.data() + end, [](char c) { return c != '\n'; }, ' ');
      i = end - 1;
    }
  }
}

std::string without_spaces(std::string key) {
  std::erase(key, ' ');
  return key;
}

bool is_leaf_key(std::string_view key) {
  return key.starts_with("algorithm=") || key.starts_with("composition=");
}

class KeyReader {
 public:
  KeyReader(Target release, rules::Findings& findings) : release_(release), findings_(findings) {}

  File read(const TreeNode& root) {
    if (root.kind != TreeNode::Kind::map)
      rules::give_up(root.place, "bad-value", "this is not an object", "write { ... }");
    if (root.children.empty())
      rules::give_up(root.place, "empty", "the tree is empty, and MPICH would use it all the same",
                     "go without a file");
    Tree tree = read_siblings(root, {});
    const auto layer =
        static_cast<Layer>(std::ranges::max_element(leaves_by_layer_) - leaves_by_layer_.begin());
    return {layer, std::move(tree), leaves_, {release_}};
  }

 private:
  // What lies above a key.
  struct Context {
    std::optional<Call> call;
    bool is_per_call = false;  // MPICH cannot settle it for the communicator.
  };
  using Member = std::pair<const TreeNode*, const TreeNode*>;

  // MPICH's parser keeps the place of a repeated key's first mention, and the value of its last.
  std::vector<Member> members(const TreeNode& map) {
    std::vector<Member> list;
    std::map<std::string_view, size_t> seen;
    for (size_t i = 0; i + 1 < map.children.size(); i += 2) {
      const TreeNode &key = map.children[i], &value = map.children[i + 1];
      const auto [earlier, is_new] = seen.emplace(key.text, list.size());
      if (is_new) {
        list.emplace_back(&key, &value);
        continue;
      }
      findings_.warning(key.place, "repeated-key",
                        fmt::format("{} is also on line {}, and replaces what stands there", quote(key.text),
                                    list[earlier->second].first->place.line),
                        "merge the two");
      list[earlier->second] = {&key, &value};
    }
    return list;
  }

  Tree read_siblings(const TreeNode& map, Context context) {
    const std::vector<Member> list = members(map);
    Tree tree;
    for (const auto& [key, value] : list) {
      if (findings_.hopeless()) return {Node{}};
      Node& node = tree.emplace_back(Node{.key = without_spaces(key->text), .place = key->place});
      if (is_leaf_key(node.key)) {
        read_leaf(node, *value, context);
      } else {
        read_branch(node, *value, context);
      }
    }
    check_order(tree, context);
    return tree;
  }

  bool is_object(const Node& node, const TreeNode& value) {
    if (value.kind == TreeNode::Kind::map) return true;
    const bool is_scalar = value.kind != TreeNode::Kind::list;
    findings_.error(value.place, "bad-value",
                    "this is not an object: in MPICH's files the keys say everything",
                    is_scalar && node.key.find_first_of("<=") == std::string::npos
                        ? fmt::format("write \"{}={}\": {{ ... }}", printable(node.key.substr(0, 48)),
                                      printable(value.text.substr(0, 80)))
                        : "write { ... }");
    return false;
  }

  void read_branch(Node& node, const TreeNode& value, Context& context) {
    if (!is_object(node, value)) return;
    classify(node, context);
    context.is_per_call |= node.kind == Node::Kind::test && is_per_call(node.test.quantity);
    if (value.children.empty()) {
      if (node.kind == Node::Kind::unknown) return;
      findings_.error(node.place, "missing-key", fmt::format("{} leads nowhere", quote(node.key)),
                      "put an algorithm or further tests inside, or remove it");
      return;
    }
    node.below = read_siblings(
        value, {node.kind == Node::Kind::collective ? node.call : context.call, context.is_per_call});
  }

  void classify(Node& node, const Context& context) {
    constexpr std::string_view collective = "collective=";
    const std::string& key = node.key;
    if (key.starts_with(collective)) {
      const std::string name = key.substr(collective.size());
      node.kind = Node::Kind::collective;
      node.call = find_call(name);
      if (!node.call) {
        findings_.error(node.place, "unknown-collective",
                        fmt::format("MPICH has no collective {}", quote(name)),
                        rules::suggest(to_lower(name), call_names()));
      }
    } else if (const auto fixed = std::ranges::find(fixed_keys(), key, &FixedKey::key);
               fixed != fixed_keys().end()) {
      node.kind = Node::Kind::test;
      node.test = fixed->test;
      const Quantity quantity = node.test.quantity;
      if (release_ == Target::mpich_5_0 && quantity >= Quantity::node && quantity <= Quantity::flat) {
        node.test = no(Quantity::parent);
        findings_.note(node.place, "size-meaning",
                       fmt::format("in MPICH 5.0, {} holds for all that are no parent", quote(key)), "");
      }
    } else if (read_bound(node, context)) {
      node.kind = Node::Kind::test;
    } else if (is_any(key)) {
      node.kind = Node::Kind::any;
    } else {
      findings_.error(node.place, "unknown-key",
                      fmt::format("{} does not know the key {}", rules::title_of(release_), quote(key)),
                      remedy_for(key));
    }
  }

  bool is_any(const std::string& key) const {
    if (release_ == Target::mpich_5_0) return key == "any" || key.ends_with("=any");
    return key == any_key(Quantity::parent) ||
           std::ranges::any_of(number_quantities, [&](Quantity each) { return key == any_key(each); });
  }

  static std::string remedy_for(const std::string& key) {
    if (key == "any" || key.ends_with("=any")) return "write 'comm_size=any', which may follow any test";
    if (key.find('>') != std::string::npos)
      return "there is no '>': test for '<=', and put the larger values under a later key";
    std::vector<std::string> known = {"collective=NAME", "algorithm=NAME"};
    const size_t sign = std::min(key.find_first_of("<="), key.size());
    const std::string number = key.substr(std::min(key.find_first_not_of("<=", sign), key.size()), 24);
    for (const FixedKey& fixed : fixed_keys()) known.emplace_back(fixed.key);
    for (Quantity quantity : number_quantities) {
      known.push_back(fmt::format("{}<={}", key_name(quantity), parse_integer(number) ? number : "N"));
      if (quantity != Quantity::ranks_per_node) known.push_back(any_key(quantity));
    }
    for (const std::string& name : call_names()) known.push_back("collective=" + name);
    if (const std::string hint = did_you_mean(key, known); !hint.empty())
      return hint.substr(hint.find("did"));
    return "colltool-mpich(5) lists the keys";
  }

  bool read_bound(Node& node, const Context& context) {
    for (Quantity quantity : number_quantities) {
      const std::string start = fmt::format("{}<", key_name(quantity));
      if (!node.key.starts_with(start)) continue;
      const bool says_less = node.key[start.size()] != '=';
      const bool is_per_node = quantity == Quantity::ranks_per_node;
      if (says_less && (quantity == Quantity::count || (is_per_node && release_ == Target::mpich_4_0)))
        return false;
      const int64_t bound = read_number(node, node.key.substr(start.size() + (says_less ? 0 : 1)));
      const bool is_widened = says_less && quantity == Quantity::ranks && context.is_per_call;
      if (is_widened) {
        findings_.note(node.place, "size-meaning",
                       fmt::format("after a test of the call, MPICH takes this for 'comm_size<={}'", bound),
                       "write '<=', which means the same everywhere");
      }
      const int64_t last = bound * (is_per_node ? 2 : 1) - (says_less && !is_widened ? 1 : 0);
      node.test = last >= 0 ? at_most(quantity, last) : at_least(quantity, rules::unbounded);
      return true;
    }
    return false;
  }

  // As atoi does.
  int read_number(const Node& node, const std::string& text) {
    char* end = nullptr;
    const long wide = std::strtol(text.c_str(), &end, 10);
    const auto number = static_cast<int>(wide);
    const std::string misreading = fmt::format("MPICH reads {} as {}", quote(text), number);
    const std::optional<uint64_t> size = parse_size(text);
    if (wide != number) {
      findings_.warning(node.place, "overflow", misreading, fmt::format("stay at or below {}", INT_MAX));
    } else if (*end != '\0' && size) {
      findings_.warning(node.place, "unit-suffix", misreading + ": it knows no units",
                        fmt::format("write {}", *size));
    } else if (*end != '\0' || text.empty()) {
      findings_.warning(node.place, "bad-value", misreading, "write a whole decimal number");
    }
    return number;
  }

  std::string other_leaves(const Node& leaf, const Context& context) const {
    const std::string& key = leaf.key;
    const Layer layer = key.starts_with("composition")           ? Layer::ch4
                        : key.find("POSIX") != std::string::npos ? Layer::posix
                                                                 : Layer::generic;
    std::vector<std::string> all, near;
    for (const Algorithm& each : all_algorithms()) {
      if (!each.is_in(release_) || each.layer != layer || each.call != context.call) continue;
      all.push_back(each.key.substr(each.key.find('=') + 1));
      // All start alike, which would make any of them seem near.
      const std::string end = key.substr(key.size() - std::min(key.size(), each.name.size()));
      if (!did_you_mean(end, {each.name}).empty()) near.push_back(all.back());
    }
    if (all.empty()) return "colltool-mpich(5) tells how names are formed";
    return near.empty() ? "write one of: " + join(all, ", ") : rules::suggest(leaf.leaf_name(), near);
  }

  void read_leaf(Node& node, const TreeNode& value, const Context& context) {
    node.kind = Node::Kind::leaf;
    ++leaves_;
    const Algorithm* algorithm = find_algorithm(node.key);
    if (algorithm != nullptr) ++leaves_by_layer_[static_cast<size_t>(algorithm->layer)];
    if (algorithm == nullptr || !algorithm->is_in(release_)) {
      findings_.error(node.place, "unknown-algorithm",
                      fmt::format("{} has no '{}'{}", rules::title_of(release_),
                                  printable(node.leaf_name().substr(0, 100)),
                                  algorithm != nullptr ? ", which is from another release" : ""),
                      other_leaves(node, context));
      return;
    }
    node.algorithm = algorithm;
    if (is_object(node, value)) read_parameters(node, value);
  }

  void read_parameters(Node& leaf, const TreeNode& map) {
    const Algorithm& algorithm = *leaf.algorithm;
    std::vector<std::string> missing = algorithm.parameters;
    for (const auto& [key, value] : members(map)) {
      const Node& node = leaf.below.emplace_back(Node{.key = without_spaces(key->text), .place = key->place});
      const size_t sign = node.key.find('=');
      const std::string name = node.key.substr(0, sign);
      constexpr std::array<std::string_view, 4> of_trees = {"topo_overhead", "topo_diff_groups",
                                                            "topo_diff_switches", "topo_same_switches"};
      const bool is_optional = algorithm.name.ends_with("tree") && rules::find_name(of_trees, name);
      if (!is_optional && !rules::find_name(algorithm.parameters, name)) {
        findings_.warning(node.place, "unknown-parameter",
                          fmt::format("MPICH ignores {} for {}", quote(name), algorithm.name),
                          rules::suggest(name, algorithm.parameters));
      } else if (sign == std::string::npos) {
        findings_.error(node.place, "bad-value", "MPICH takes a parameter's value from the key",
                        fmt::format("write \"{}={}\": {{}}", name,
                                    value->text.empty() ? "VALUE" : printable(value->text.substr(0, 24))));
      } else {
        check_parameter(node, algorithm, name, node.key.substr(sign + 1));
      }
      std::erase(missing, name);
    }
    if (!missing.empty()) {
      findings_.error(leaf.place, "missing-key",
                      fmt::format("{} lacks {}, for which MPICH would take whatever is in memory",
                                  algorithm.name, join(missing, ", ")),
                      fmt::format("give each inside this leaf, as in \"{}=VALUE\": {{}}", missing[0]));
    }
    if (algorithm.has_hidden_parameters) {
      findings_.warning(
          leaf.place, "missing-key",
          fmt::format("{} has parameters that MPICH reads from no file, and leaves unset", algorithm.name),
          "choose another algorithm");
    }
  }

  void check_parameter(const Node& node, const Algorithm& algorithm, const std::string& name,
                       const std::string& value) {
    if (name == "ccl") return;
    if (name == "tree_type") {
      const bool takes_number = release_ == Target::mpich_4_0;
      const bool is_by_topology =
          value == "topology_aware" || value == "topology_aware_k" || value == "topology_wave";
      if (value == "kary" || value == "0") return;
      if (takes_number ? value == "1" || value == "2" : is_by_topology || rules::find_name(tree_types, value))
        return;
      findings_.warning(node.place, "bad-value",
                        fmt::format("{} takes {} for kary", rules::title_of(release_), quote(value)),
                        takes_number ? "write 0 for kary, 1 for knomial_1 or 2 for knomial_2"
                                     : rules::suggest(value, rules::name_list(tree_types)));
      return;
    }
    const int number = read_number(node, value);
    const int least = name != "k" && !name.ends_with("_k") ? 0 : algorithm.name.ends_with("tree") ? 1 : 2;
    if (number < least)
      findings_.error(node.place, "bad-value",
                      fmt::format("{} is too small for {}", quote(node.key), algorithm.name),
                      fmt::format("write {} or more", least));
  }

  void check_order(Tree& tree, const Context& context) {
    const auto is_kind = [](Node::Kind kind) {
      return [kind](const Node& node) { return node.kind == kind; };
    };
    const auto leaf = std::ranges::find_if(tree, is_kind(Node::Kind::leaf));
    if (leaf != tree.end() && tree.size() > 1) {
      findings_.error(leaf->place, "misplaced-key", "an algorithm must be the only key of its object",
                      "put it under a key such as 'comm_size=any', and its parameters inside it");
      tree = {Node{}};
      return;
    }
    if (!context.call && std::ranges::any_of(tree, is_kind(Node::Kind::collective)))
      return check_collectives(tree, context);
    for (Node& node : tree) {
      const bool is_last = &node == &tree.back();
      if (node.kind == Node::Kind::any && !is_last) {
        findings_.error(node.place, "misplaced-key",
                        fmt::format("{} must be the last key of its object", quote(node.key)),
                        "move it to the end");
        node.kind = Node::Kind::unknown;
      } else if (is_last && node.needs_next_sibling()) {
        findings_.error(node.place, "missing-key",
                        fmt::format("{} must be followed by a key for the other calls", quote(node.key)),
                        fmt::format("add \"{}\": {{ ... }} after it", any_key(node.test.quantity)));
        tree.emplace_back();
        return;
      }
    }
  }

  // MPICH makes a table of these for each communicator.
  void check_collectives(Tree& tree, const Context& context) {
    if (context.is_per_call) {
      findings_.error(tree[0].place, "misplaced-key",
                      "only tests of the communicator may come before the collective",
                      "put the collectives at the top");
    }
    std::erase_if(tree, [&](const Node& node) {
      if (node.kind == Node::Kind::test || node.kind == Node::Kind::any) {
        findings_.error(node.place, "misplaced-key",
                        fmt::format("{} stands among collectives", quote(node.key)),
                        "move it into one of them; each collective needs its own key");
      }
      return node.kind != Node::Kind::collective;
    });
  }

  Target release_;
  rules::Findings& findings_;
  size_t leaves_ = 0;
  std::array<size_t, 3> leaves_by_layer_{};
};

}  // namespace

File read_keys(std::string text, Target release, rules::Findings& findings) {
  blank_comments(text);
  if (trim(text).empty())
    rules::give_up({}, "empty", "the file is empty, and MPICH crashes on that", "go without a file");
  return KeyReader(release, findings).read(rules::parse_json(std::move(text), deepest_nesting));
}

}  // namespace colltool::mpich
