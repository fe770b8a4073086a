#include "rules/tree.hpp"

#include <fmt/format.h>

namespace colltool::rules {

void refuse_nesting(Place place, size_t deepest) {
  give_up(place, "limit", fmt::format("the nesting is deeper than the limit of {}", deepest),
          "look for brackets that are not closed");
}

void TreeBuilder::scalar(TreeNode::Kind kind, Place place, std::string text) {
  if (++nodes_ > node_limit) {
    give_up(place, "limit", fmt::format("the file has more than the limit of {} keys and values", node_limit),
            "merge rules that make the same choice");
  }
  (open_.empty() ? root_ : open_.back().children.emplace_back()) = TreeNode{kind, place, std::move(text)};
}

void TreeBuilder::open(TreeNode::Kind kind, Place place) {
  if (open_.size() == deepest_) refuse_nesting(place, deepest_);
  scalar(kind, place, "");
  open_.push_back({kind, place});
}

void TreeBuilder::close() {
  TreeNode node = std::move(open_.back());
  open_.pop_back();
  (open_.empty() ? root_ : open_.back().children.back()) = std::move(node);
}

}  // namespace colltool::rules
