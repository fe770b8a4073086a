// Blocks travel in an order in which each group's are in one piece, which need not be that of their buffer.
#pragma once

#include "hierarchy.hpp"

namespace colltool::hier {

// The call's block for each rank, where all ranks know their sizes.
class Blocks {
 public:
  explicit Blocks(const Builder& b);

  colltool_block operator[](int rank) const {
    return listed_ != nullptr ? listed_[rank] : colltool_block{static_cast<int64_t>(bytes_ * rank), bytes_};
  }
  bool are_listed() const { return listed_ != nullptr; }
  bool are_equal() const { return are_equal_; }
  uint64_t all_bytes() const { return all_bytes_; }
  uint64_t bytes_of(Grouping grouping, int group) const;

 private:
  const colltool_block* listed_;
  uint64_t bytes_, all_bytes_;
  bool are_equal_ = true;
};

// The blocks one after another, in some order of the ranks. Only for ranks that hold them all, since it may
// take a walk through them.
class Sorting {
 public:
  // An empty order is that of the ranks.
  Sorting(Builder& b, const Blocks& blocks, const std::vector<int32_t>& order);

  // Of the block at this position, or of the end.
  uint64_t offset(int position) const {
    return offsets_.empty() ? equal_bytes_ * position : offsets_[position];
  }

  // A place for all blocks in sorted order: in `buffer` itself, if that is their order there.
  Place area_for(Place buffer) const;
  // Such a place, with the blocks of `buffer` in it.
  Place sorted(Place buffer) const;
  // Into the recv buffer.
  void unsort_from(Place area) const;

 private:
  struct Run {
    uint64_t sorted;
    colltool_block in_buffer;
  };

  Builder& builder_;
  uint64_t equal_bytes_;
  std::vector<uint64_t> offsets_;  // unless the blocks are equal
  std::vector<Run> runs_;
};

// All ranks, node after node. Empty if that is their own order.
std::vector<int32_t> ranks_by_node(const Builder& b);
// The position of each node's first rank in that order, and then the end.
std::vector<int> node_starts(const Builder& b);

}  // namespace colltool::hier
