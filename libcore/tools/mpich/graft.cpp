#include "mpich/graft.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace colltool::mpich {
namespace {

// `key` serves where no better one is known: 'comm_size<N' would change its meaning with its place.
void add_branch(Tree& siblings, const Test& test, const std::string& key, Tree below) {
  const auto narrows_it = [&](const Node& node) {
    return node.kind == Node::Kind::any ||
           (node.kind == Node::Kind::test && node.test.quantity == test.quantity);
  };
  // Bounds within a bound become siblings, so that grafting again and again does not deepen the tree.
  if (is_number(test.quantity) && !below.empty() && std::ranges::all_of(below, narrows_it)) {
    siblings.insert(siblings.end(), below.begin(), below.end() - 1);
    below = Tree(below.back().below);
  }
  const std::string plain = key_for(test);
  if (!below.empty())
    siblings.push_back({.kind = Node::Kind::test,
                        .key = plain.empty() ? key : plain,
                        .test = test,
                        .below = std::move(below)});
}

// For the calls that no sibling so far has taken.
void add_last(Tree& siblings, Tree below) {
  if (below.empty()) return;
  if (siblings.empty()) {
    siblings = std::move(below);
  } else if (const Test other = siblings.back().test.opposite(); !key_for(other).empty()) {
    add_branch(siblings, other, "", std::move(below));
  } else if (below[0].kind == Node::Kind::leaf || !is_number(other.quantity)) {
    siblings.push_back({.kind = Node::Kind::any, .key = any_key(other.quantity), .below = std::move(below)});
  } else {
    siblings.insert(siblings.end(), below.begin(), below.end());
  }
}

// Without the tests whose answer is the same for all these calls.
Tree restricted(const Tree& tree, Calls calls) {
  Tree result;
  for (const Node& node : tree) {
    if (node.kind == Node::Kind::leaf) return tree;
    const auto [entering, rest] = divide(calls, node);
    if (entering.is_empty()) continue;
    if (rest.is_empty()) {
      add_last(result, restricted(node.below, entering));
      break;
    }
    add_branch(result, node.test, node.key, restricted(node.below, entering));
    calls = rest;
  }
  return result;
}

Tree grafted(const Tree& tree, std::span<const Test> conditions, const Tree& source, const Calls& calls) {
  if (conditions.empty()) return restricted(source, calls);
  Test test = conditions[0];
  Tree first = grafted(tree, conditions.subspan(1), source, calls.where(test));
  if (calls.all_meet(test)) return first;
  Tree second = restricted(tree, calls.where(test.opposite()));
  if (key_for(test).empty()) {
    test = test.opposite();
    std::swap(first, second);
  }
  Tree result;
  add_branch(result, test, "", std::move(first));
  add_last(result, std::move(second));
  return result;
}

}  // namespace

void graft(Tree& tree, Call call, const std::vector<Test>& conditions, const Tree& source) {
  const Calls calls = Calls(call).where(conditions);
  if (calls.is_empty() || write_tree(restricted(tree, calls)) == write_tree(restricted(source, calls)))
    return;
  const auto top = std::ranges::find(tree, std::optional(call), &Node::call);
  if (top == tree.end())
    throw Error(fmt::format("the tree has no key 'collective={}' at its top", call.name()));
  top->below = grafted(top->below, conditions, source, Calls(call));
}

Tree leaf_for(const Algorithm& algorithm, const std::vector<std::string>& parameters) {
  Node leaf{.kind = Node::Kind::leaf, .key = algorithm.key, .algorithm = &algorithm};
  for (const std::string& parameter : parameters) leaf.below.push_back({.key = parameter});
  return {leaf};
}

}  // namespace colltool::mpich
