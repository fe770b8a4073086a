// The double binary tree (Sanders, Speck and Träff 2009), for p2p among ranks and for hier among nodes. Below
// the root hang two binary trees over all other members. The inner members of one are leaves of the other, so
// none has more than two children, and every link is busy in both directions.
#pragma once

#include <colltool/plugin/call.h>

#include <array>
#include <bit>
#include <vector>

namespace colltool::two_trees {

// One member's edges in one tree, and the half of the vector that travels there.
struct Branch {
  int parent = -1;
  std::vector<int> children;
  colltool_block half{};
};

// Over the places 0 to `last`. Below place 0, the lowest set bit of a place is its height, so odd ones are
// leaves.
inline Branch by_lowest_bit(int place, int last) {
  Branch branch;
  if (place == 0) {
    if (last > 0) branch.children.push_back(static_cast<int>(std::bit_floor(static_cast<unsigned>(last))));
    return branch;
  }
  const int height = place & -place, above = (place - height) | 2 * height;
  branch.parent = above <= last ? above : place - height;
  if (height > 1) branch.children.push_back(place - height / 2);
  int right = height / 2;
  while (place + right > last) right /= 2;
  if (right > 0) branch.children.push_back(place + right);
  return branch;
}

// In the second tree, `turn` is 1 and all but the root move on by one. In both, each leaf is moved on to the
// next. Otherwise members would be each other's parent, and since messages between two ranks keep their
// order, one tree's segments could not rise until the other's had come down. From 8 members on the trees
// share no edge.
inline Branch in_one_tree(int members, int own, int root, int turn) {
  const int last = members - 1, last_leaf = last - 1 + last % 2;
  const auto member_at = [&](int place) {
    if (place % 2 == 1) place = place == last_leaf ? 1 : place + 2;
    return static_cast<int>((int64_t{root} + (place == 0 ? 0 : (place - 1 + turn) % last + 1)) % members);
  };
  int place = own >= root ? own - root : own - root + members;
  if (place != 0) place = place - turn == 0 ? last : place - turn;
  if (place % 2 == 1) place = place == 1 ? last_leaf : place - 2;

  Branch branch = by_lowest_bit(place, last);
  if (branch.parent >= 0) branch.parent = member_at(branch.parent);
  for (int& child : branch.children) child = member_at(child);
  return branch;
}

inline std::array<Branch, 2> branches_of(int members, int own, int root, const colltool_call& call) {
  std::array both = {in_one_tree(members, own, root, 0), in_one_tree(members, own, root, 1)};
  const uint64_t second = call.bytes / call.element_bytes / 2 * call.element_bytes;
  both[0].half = {0, call.bytes - second};
  both[1].half = {static_cast<int64_t>(call.bytes - second), second};
  return both;
}

}  // namespace colltool::two_trees
