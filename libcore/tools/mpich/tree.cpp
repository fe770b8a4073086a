#include "mpich/tree.hpp"

#include <fmt/format.h>

namespace colltool::mpich {
namespace {

void walk_from(const Tree& tree, Calls calls, int depth, const std::function<void(const Step&)>& visit) {
  for (const Node& node : tree) {
    if (calls.is_empty() || node.kind == Node::Kind::unknown) return;
    const auto [entering, rest] = divide(calls, node);
    visit({node, depth, calls, entering, &node == &tree.back() ? rest : calls.none()});
    if (node.kind != Node::Kind::leaf) walk_from(node.below, entering, depth + 1, visit);
    calls = rest;
  }
}

void write_siblings(std::string& text, const Tree& tree, size_t depth, bool on_one_line) {
  on_one_line |= tree.empty() || tree[0].kind == Node::Kind::leaf;
  text += '{';
  for (const Node& node : tree) {
    if (&node != &tree.front()) text += on_one_line ? ", " : ",";
    if (!on_one_line) text.append("\n").append(2 * (depth + 1), ' ');
    text += fmt::format("\"{}\": ", node.key);
    write_siblings(text, node.below, depth + 1, on_one_line);
  }
  if (!on_one_line) text.append("\n").append(2 * depth, ' ');
  text += '}';
}

}  // namespace

bool Node::needs_next_sibling() const {
  using enum Quantity;
  const Quantity quantity = test.quantity;
  return kind == Kind::test &&
         (is_number(quantity) || quantity == power_of_two || quantity == one_node || quantity == few);
}

std::pair<Calls, Calls> divide(const Calls& calls, const Node& node) {
  if (node.kind == Node::Kind::test) return {calls.where(node.test), calls.where(node.test.opposite())};
  if (node.kind == Node::Kind::collective && node.call != calls.call()) return {calls.none(), calls};
  return {calls, calls.none()};
}

void walk(const Tree& tree, const Calls& calls, const std::function<void(const Step&)>& visit) {
  walk_from(tree, calls, 0, visit);
}

const std::vector<FixedKey>& fixed_keys() {
  using enum Quantity;
  static const std::vector<FixedKey> keys = {
      {"comm_type=intra", no(inter)},
      {"comm_type=inter", yes(inter)},
      {"comm_size=pow2", yes(power_of_two)},
      {"comm_size=node_comm_size", yes(one_node)},
      {"comm_hierarchy=parent", yes(parent)},
      {"comm_hierarchy=node", yes(node)},
      {"comm_hierarchy=node_roots", yes(node_roots)},
      {"comm_hierarchy=flat", yes(flat)},
      {"is_node_consecutive=yes", yes(consecutive)},
      {"is_node_consecutive=no", no(consecutive)},
      {"is_multi_threaded=yes", yes(threaded)},
      {"is_multi_threaded=no", no(threaded)},
      {"count<pow2", yes(few)},
      {"is_commutative=yes", yes(commutative)},
      {"is_commutative=no", no(commutative)},
      {"is_op_built_in=yes", yes(built_in)},
      {"is_op_built_in=no", no(built_in)},
      {"is_sendbuf_inplace=yes", yes(in_place)},
      {"is_sendbuf_inplace=no", no(in_place)},
      {"is_block_regular=yes", yes(regular)},
      {"is_block_regular=no", no(regular)},
  };
  return keys;
}

std::string_view key_name(Quantity quantity) {
  switch (quantity) {
    case Quantity::ranks: return "comm_size";
    case Quantity::ranks_per_node: return "comm_avg_ppn";
    case Quantity::avg_bytes: return "avg_msg_size";
    case Quantity::total_bytes: return "total_msg_size";
    case Quantity::count: return "count";
    default: {
      const std::string_view key = std::ranges::find(fixed_keys(), yes(quantity), &FixedKey::test)->key;
      return key.substr(0, key.find_first_of("<="));
    }
  }
}

std::string key_for(const Test& test) {
  if (!is_number(test.quantity)) {
    const auto fixed = std::ranges::find(fixed_keys(), test, &FixedKey::test);
    return fixed != fixed_keys().end() ? std::string(fixed->key) : "";
  }
  const uint64_t steps = test.quantity == Quantity::ranks_per_node ? half_steps(1, 1) : 1;
  if (test.values.min > 0 || test.values.max % steps != 0) return "";
  return fmt::format("{}<={}", key_name(test.quantity), test.values.max / steps);
}

std::string any_key(Quantity quantity) {
  const std::string_view name = key_name(quantity);
  const bool has_own = name != "comm_avg_ppn" && name != "comm_type" && !name.starts_with("is_");
  return fmt::format("{}=any", has_own ? name : "comm_size");
}

std::string write_tree(const Tree& tree) {
  std::string text;
  write_siblings(text, tree, 0, false);
  // MPICH maps the file and reads on to a zero byte, which it finds only if the last page is not full.
  constexpr size_t smallest_page = 4096;
  return text + ((text.size() + 1) % smallest_page == 0 ? "\n\n" : "\n");
}

}  // namespace colltool::mpich
