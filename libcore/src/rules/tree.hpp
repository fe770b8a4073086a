// YAML and JSON documents as one kind of tree, in which every node knows its place.
#pragma once

#include "rules/findings.hpp"

namespace colltool::rules {

inline constexpr size_t nesting_limit = 16;
inline constexpr size_t node_limit = 4'000'000;

struct Node {
  enum class Kind { null, text, integer, other_scalar, list, map };  // YAML scalars are all text
  Kind kind = Kind::null;
  Place place;
  std::string text;
  std::vector<Node> children;  // of a map: key, value, key, value, ...
};

// Receives a parser's events, and throws Unreadable beyond the limits.
class TreeBuilder {
 public:
  void scalar(Node::Kind kind, Place place, std::string text);
  void open(Node::Kind kind, Place place);
  void close();
  Node take() { return std::move(root_); }

 private:
  Node root_;
  std::vector<Node> open_;
  size_t nodes_ = 0;
};

[[noreturn]] void refuse_nesting(Place place);

// Both throw Unreadable.
Node parse_yaml(const std::string& text);
Node parse_json(std::string text);

}  // namespace colltool::rules
