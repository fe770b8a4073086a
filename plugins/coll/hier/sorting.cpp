#include "sorting.hpp"

namespace colltool::hier {

Blocks::Blocks(const Builder& b)
    : listed_(b.call.collective == COLLTOOL_ALLGATHERV       ? b.call.recv_blocks
              : b.call.collective == COLLTOOL_REDUCE_SCATTER ? b.call.send_blocks
                                                             : nullptr),
      bytes_(listed_ != nullptr ? listed_[0].bytes : b.call.bytes),
      all_bytes_(listed_ != nullptr ? 0 : bytes_ * b.ranks) {
  for (int rank = 0; listed_ != nullptr && rank < b.ranks; ++rank) {
    all_bytes_ += listed_[rank].bytes;
    are_equal_ &= listed_[rank].bytes == bytes_;
  }
}

uint64_t Blocks::bytes_of(Grouping grouping, int group) const {
  const int size = grouping.group_size(group);
  if (are_equal_) return bytes_ * size;
  uint64_t sum = 0;
  for (int n = 0; n < size; ++n) sum += listed_[grouping.member(group, n)].bytes;
  return sum;
}

Sorting::Sorting(Builder& b, const Blocks& blocks, const std::vector<int32_t>& order)
    : builder_(b), equal_bytes_(blocks[0].bytes) {
  if (order.empty() && !blocks.are_listed()) {
    runs_.push_back({0, {0, blocks.all_bytes()}});
    return;
  }
  uint64_t end = 0;
  if (!blocks.are_equal()) offsets_.push_back(0);
  for (int position = 0; position < b.ranks; ++position) {
    const colltool_block block = blocks[order.empty() ? position : order[position]];
    colltool_block* last = runs_.empty() ? nullptr : &runs_.back().in_buffer;
    if (last != nullptr && last->offset + static_cast<int64_t>(last->bytes) == block.offset) {
      last->bytes += block.bytes;
    } else if (block.bytes != 0) {
      runs_.push_back({end, block});
    }
    end += block.bytes;
    if (!blocks.are_equal()) offsets_.push_back(end);
  }
}

Place Sorting::area_for(Place buffer) const {
  if (runs_.size() > 1) return builder_.scratch(offset(builder_.ranks));
  return runs_.empty() ? buffer : buffer + runs_[0].in_buffer.offset;
}

Place Sorting::sorted(Place buffer) const {
  const Place area = area_for(buffer);
  for (const Run& run : runs_)
    builder_.copy(area + run.sorted, buffer + run.in_buffer.offset, run.in_buffer.bytes);
  return area;
}

void Sorting::unsort_from(Place area) const {
  for (const Run& run : runs_)
    builder_.copy(recv_buffer + run.in_buffer.offset, area + run.sorted, run.in_buffer.bytes);
}

std::vector<int32_t> ranks_by_node(const Builder& b) {
  const Grouping nodes = b.nodes();
  std::vector<int32_t> order;
  if (nodes.is_consecutive()) return order;
  order.reserve(b.ranks);
  for (int node = 0; node < nodes.groups(); ++node) {
    for (int n = 0, size = nodes.group_size(node); n < size; ++n) order.push_back(nodes.member(node, n));
  }
  return order;
}

std::vector<int> node_starts(const Builder& b) {
  const Grouping nodes = b.nodes();
  std::vector<int> starts(nodes.groups() + 1);
  for (int node = 0; node < nodes.groups(); ++node) starts[node + 1] = starts[node] + nodes.group_size(node);
  return starts;
}

}  // namespace colltool::hier
