// YAML and JSON documents as one kind of tree, in which every node knows its place.
#pragma once

#include "rules/findings.hpp"

namespace colltool::rules {

inline constexpr size_t nesting_limit = 16;
inline constexpr size_t node_limit = 4'000'000;

struct TreeNode {
  enum class Kind { null, text, integer, other_scalar, list, map };  // YAML scalars are all text
  Kind kind = Kind::null;
  Place place;
  std::string text;
  std::vector<TreeNode> children;  // of a map: key, value, key, value, ...
};

// Receives a parser's events, and throws Unreadable beyond the limits.
class TreeBuilder {
 public:
  explicit TreeBuilder(size_t deepest = nesting_limit) : deepest_(deepest) {}
  void scalar(TreeNode::Kind kind, Place place, std::string text);
  void open(TreeNode::Kind kind, Place place);
  void close();
  TreeNode take() { return std::move(root_); }

 private:
  size_t deepest_;
  TreeNode root_;
  std::vector<TreeNode> open_;
  size_t nodes_ = 0;
};

[[noreturn]] void refuse_nesting(Place place, size_t deepest = nesting_limit);

// Both throw Unreadable.
TreeNode parse_yaml(const std::string& text);
TreeNode parse_json(std::string text, size_t deepest = nesting_limit);

}  // namespace colltool::rules
