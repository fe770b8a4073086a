// Presents vectors of any stride to the kernels, which know only contiguous memory.
#pragma once

#include <algorithm>
#include <colltool/rtop/table.hpp>

#include "rtop/library/kernels.hpp"

namespace colltool::rtop {

inline constexpr Index block_length = 1024;
inline constexpr Index any_length = INT64_MAX;

// A stretch of a vector: itself if its stride is 1, and otherwise a copy of at most block_length elements.
class Block {
 public:
  template <class Vector>
  auto* read(const Vector& vector, Index begin, Index size) {
    if (vector.values_stride == 1) return vector.values + begin;
    for (Index k = 0; k < size; ++k) copy_[k] = vector.values[(begin + k) * vector.values_stride];
    return static_cast<decltype(vector.values)>(copy_);
  }

  void write_back(const RTOp_MutableSubVector& vector, Index begin, Index size) const {
    if (vector.values_stride == 1) return;
    for (Index k = 0; k < size; ++k) vector.values[(begin + k) * vector.values_stride] = copy_[k];
  }

 private:
  alignas(64) double copy_[block_length];
};

// Calls visit(operands, offset) for each stretch of at most `longest` elements: the inputs are x and y, the
// target is z, and `offset` elements of the global vector come before.
template <class Op, class Visit>
void for_each_block(const Chunk& chunk, Index longest, const Visit& visit) {
  bool contiguous = Op::targets == 0 || chunk.targets->values_stride == 1;
  for (int i = 0; i < Op::inputs; ++i) contiguous &= chunk.inputs[i].values_stride == 1;
  if (!contiguous) longest = block_length;
  Block blocks[Op::inputs + Op::targets];
  for (Index begin = 0, size = 0; begin < chunk.size; begin += size) {
    size = std::min(longest, chunk.size - begin);
    Operands operands{.size = static_cast<size_t>(size)};
    if constexpr (Op::inputs > 0) operands.x = blocks[0].read(chunk.inputs[0], begin, size);
    if constexpr (Op::inputs > 1) operands.y = blocks[1].read(chunk.inputs[1], begin, size);
    if constexpr (Op::targets > 0) operands.z = blocks[Op::inputs].read(*chunk.targets, begin, size);
    visit(operands, chunk.offset + begin);
    if constexpr (Op::targets > 0) blocks[Op::inputs].write_back(*chunk.targets, begin, size);
  }
}

}  // namespace colltool::rtop
