// The alltoalls, aggregated by node. In an irregular one a rank knows only its own counts, so every pair of
// ranks gets a slot of one size. A block that fits travels in its slot, and the rest of the slot is padding
// that no result depends on. A longer block goes afterwards, as a message of its own.
// Preconditions: none. Where blocks cannot be bundled, or are long, all go as messages of their own, or an
// alltoall as one step among all ranks.
// Cost: that of the aggregation, and for irregular calls or interleaved ranks one more copy of each block.
#include <algorithm>

#include "aggregation.hpp"
#include "algorithms.hpp"

namespace colltool::hier {
namespace {

// Slots shrink so that those of one rank take no more.
constexpr uint64_t most_bytes_in_slots = 16 << 20;

uint64_t slot_for(const Builder& b, uint64_t wanted) {
  return std::min(wanted, most_bytes_in_slots / b.ranks);
}

void aggregate_blocks(Builder& b, Aggregation aggregation) {
  if (!aggregation.is_possible() || b.call.bytes > longest_bundled_block) return pass_on(b);
  b.join_copies();
  const std::vector<int32_t> order = ranks_by_node(b);
  const Blocks blocks(b);
  const Place from = Sorting(b, blocks, order).sorted(send_buffer);
  aggregation.exchange(from, from == send_buffer ? recv_buffer : from);
  const int width = b.nodes().smallest() == b.nodes().largest() ? b.nodes().largest() : 1;
  for_cells(b.ranks / width, width, [&](int row, int column) {
    const int position = row * width + column;
    const colltool_block block = blocks[order.empty() ? position : order[position]];
    b.copy(recv_buffer + block.offset, aggregation.arrival(position), block.bytes);
  });
}

void exchange_longer_blocks(Builder& b, uint64_t slot) {
  const colltool_block *sent = b.call.send_blocks, *received = b.call.recv_blocks;
  for (int distance = 1; distance < b.ranks; ++distance) {
    const int source = (b.rank + b.ranks - distance) % b.ranks, target = (b.rank + distance) % b.ranks;
    if (received[source].bytes > slot)
      b.recv(source, recv_buffer + received[source].offset, received[source].bytes);
    if (sent[target].bytes > slot) b.send(target, send_buffer + sent[target].offset, sent[target].bytes);
  }
  b.copy(recv_buffer + received[b.rank].offset, send_buffer + sent[b.rank].offset,
         std::min(sent[b.rank].bytes, received[b.rank].bytes));
}

void aggregate_slots(Builder& b, uint64_t slot, Aggregation aggregation) {
  if (!aggregation.is_possible()) return exchange_longer_blocks(b, 0);
  const std::vector<int32_t> order = ranks_by_node(b);
  const auto for_short = [&](const colltool_block* blocks, auto copy) {
    for (int position = 0; position < b.ranks; ++position) {
      const int rank = order.empty() ? position : order[position];
      if (rank != b.rank && blocks[rank].bytes <= slot) copy(position, blocks[rank]);
    }
  };
  const Place slots = b.scratch(slot * b.ranks);
  for_short(b.call.send_blocks, [&](int position, colltool_block block) {
    b.copy(slots + slot * position, send_buffer + block.offset, block.bytes);
  });
  aggregation.exchange(slots, slots);
  for_short(b.call.recv_blocks, [&](int position, colltool_block block) {
    b.copy(recv_buffer + block.offset, aggregation.arrival(position), block.bytes);
  });
  exchange_longer_blocks(b, slot);
}

}  // namespace

void alltoall_in_lanes(Builder& b) { aggregate_blocks(b, Aggregation::in_lanes(b, b.call.bytes)); }

void alltoall_by_leaders(Builder& b) {
  aggregate_blocks(b, Aggregation::by_leaders(b, b.call.bytes, b.parameter(0)));
}

void alltoallv_in_lanes(Builder& b) {
  const uint64_t slot = slot_for(b, b.parameter(0));
  aggregate_slots(b, slot, Aggregation::in_lanes(b, slot));
}

void alltoallv_by_leaders(Builder& b) {
  const uint64_t slot = slot_for(b, b.parameter(1));
  aggregate_slots(b, slot, Aggregation::by_leaders(b, slot, b.parameter(0)));
}

}  // namespace colltool::hier
