// A selection tree of MPICH's. Keys are tried in order, the first true one is entered, and there is no way
// back.
#pragma once

#include <functional>

#include "mpich/algorithms.hpp"

namespace colltool::mpich {

// A key, and what it leads to.
struct Node {
  enum class Kind { collective, test, any, leaf, unknown };

  Kind kind = Kind::unknown;
  std::string key;  // without spaces
  rules::Place place;
  std::optional<Call> call;              // of a collective, if it exists
  Test test;                             // as MPICH really applies it
  const Algorithm* algorithm = nullptr;  // of a leaf, if it exists
  std::vector<Node> below;               // Those of a leaf are its parameters, and have only key and place.

  // A leaf's key without the word before the name.
  std::string leaf_name() const { return key.substr(key.find('=') + 1); }
  // MPICH demands one after these, even if no call could get there.
  bool needs_next_sibling() const;
};

// Siblings. A leaf has none.
using Tree = std::vector<Node>;

// One key, as some calls meet it.
struct Step {
  const Node& node;
  int depth;
  Calls asked, entering;
  Calls stranded;  // They fail the last of the siblings.
};

// Visits each key that some of the calls meet, parents first. They stop at an unknown one.
void walk(const Tree& tree, const Calls& calls, const std::function<void(const Step&)>& visit);

// Those of the calls that enter a node, and those that go on to the next.
std::pair<Calls, Calls> divide(const Calls& calls, const Node& node);

// The keys that have no number in them, such as "comm_size=pow2".
struct FixedKey {
  std::string_view key;
  Test test;
};
const std::vector<FixedKey>& fixed_keys();
// As keys spell it, such as "avg_msg_size".
std::string_view key_name(Quantity quantity);
// The key that asks this in all releases, or "".
std::string key_for(const Test& test);
// A key for all calls that all releases know, to follow a test of this quantity.
std::string any_key(Quantity quantity);

// As plain JSON.
std::string write_tree(const Tree& tree);

}  // namespace colltool::mpich
