#pragma once

#include "lanes.hpp"
#include "sorting.hpp"

namespace colltool::hier {

// The call's blocks sorted by node, and each node's cut into the slices that the lanes carry.
class NodeBlocks : public Sorting {
 public:
  NodeBlocks(Builder& b, const Blocks& blocks, const Lanes& lanes)
      : Sorting(b, blocks, ranks_by_node(b)), lanes_(lanes), starts_(node_starts(b)) {}

  uint64_t offset_of(int node, int index) const { return offset(starts_[node] + index); }

  // From the lane's slice of the first node to its slice of the last.
  colltool_block carried(int lane, int first_node, int last_node) const {
    const uint64_t begin = offset_of(first_node, lanes_.first_carried(first_node, lane));
    return {static_cast<int64_t>(begin),
            offset_of(last_node, lanes_.first_carried(last_node, lane + 1)) - begin};
  }

  Slices slices_of(int node) const {
    return lanes_.slices(offset_of(node, 0), [&](int lane) { return carried(lane, node, node).bytes; });
  }

 private:
  const Lanes& lanes_;
  std::vector<int> starts_;
};

}  // namespace colltool::hier
