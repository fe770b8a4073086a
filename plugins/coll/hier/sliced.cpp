// Bcast, reduce and allreduce with several leaders on each node. A scatter or reduce-scatter gives each of
// them one slice, each lane does the collective on its slice, and a gather or allgather joins the slices
// within the node. The message may go in several chunks, so that the nodes and the network are busy together.
// Preconditions: none. With one node, one leader, or interleaved ranks whose operands must stay in order,
// this is the simple variant. Cost: in an allreduce each node sends 2 n (N - 1) / N bytes if the step between
// nodes is optimal, spread over its leaders. Each chunk pays the latency of that step again.
#include <algorithm>

#include "algorithms.hpp"
#include "lanes.hpp"

namespace colltool::hier {
namespace {

// All but the last have equal slices.
std::vector<Slices> chunks_of(const Builder& b, const Lanes& lanes) {
  const uint64_t element = b.call.element_bytes, elements = b.call.bytes / element, count = lanes.count;
  const uint64_t slices = count * b.parameter(1), longest = (elements + slices - 1) / slices * count;
  std::vector<Slices> chunks;
  for (uint64_t first = 0; first < elements; first += longest) {
    const uint64_t length = std::min(longest, elements - first), shortest = length / count,
                   rest = length % count;
    chunks.push_back(lanes.slices(
        first * element, [&](uint64_t lane) { return (shortest + (lane < rest ? 1 : 0)) * element; }));
  }
  return chunks;
}

}  // namespace

void sliced_bcast(Builder& b) {
  const Lanes lanes(b, b.parameter(0));
  if (!lanes.can_slice()) return bcast_through({b}, Hierarchy(b));
  const std::vector<Slices> chunks = chunks_of(b, lanes);
  const Steps steps{b, chunks.size() > 1};
  const int root = lanes.node.members.index_of(b.call.root), root_node = lanes.nodes.group_of(b.call.root);
  for (const Slices& chunk : chunks) {
    if (root >= 0) lanes.scatter(steps, chunk, root);
    if (chunk.own.bytes == 0) continue;
    const Place own = recv_buffer + chunk.own.offset;
    steps.run(lanes.across(), {.collective = COLLTOOL_BCAST, .root = root_node, .bytes = chunk.own.bytes},
              own, own);
  }
  for (const Slices& chunk : chunks) {
    if (root < 0) {
      lanes.allgather(steps, chunk, recv_buffer);
    } else {  // An allgather would write to the root's buffer.
      const Place all = recv_buffer + chunk.offset;
      steps.run(lanes.node, {.collective = COLLTOOL_BCAST, .root = root, .bytes = chunk.all_bytes}, all, all);
    }
  }
}

void sliced_reduce(Builder& b) {
  const Lanes lanes(b, b.parameter(0));
  if (!lanes.can_slice()) return reduce_through({b}, Hierarchy(b));
  const std::vector<Slices> chunks = chunks_of(b, lanes);
  const Steps steps{b, chunks.size() > 1};
  const int root = lanes.node.members.index_of(b.call.root), root_node = lanes.nodes.group_of(b.call.root);
  const bool is_root = b.rank == b.call.root;
  std::vector<Place> sums;
  for (const Slices& chunk : chunks) {
    const Place sum = sums.emplace_back(b.scratch(chunk.own.bytes));
    lanes.reduce_scatter(steps, chunk, b.input(), sum);
    if (chunk.own.bytes == 0) continue;
    const colltool_call call{.collective = COLLTOOL_REDUCE,
                             .root = root_node,
                             .in_place = root >= 0 && !is_root,
                             .bytes = chunk.own.bytes};
    steps.run(lanes.across(), call, sum, is_root ? recv_buffer + chunk.own.offset : sum);
  }
  for (size_t i = 0; root >= 0 && i < chunks.size(); ++i) lanes.gather(steps, chunks[i], root, sums[i]);
}

void sliced_allreduce(Builder& b) {
  const Lanes lanes(b, b.parameter(0));
  if (!lanes.can_slice()) return allreduce_through({b}, Hierarchy(b));
  const std::vector<Slices> chunks = chunks_of(b, lanes);
  const Steps steps{b, chunks.size() > 1};
  for (const Slices& chunk : chunks) {
    const Place sum = b.scratch(chunk.own.bytes);
    lanes.reduce_scatter(steps, chunk, b.input(), sum);
    if (chunk.own.bytes == 0) continue;
    steps.run(lanes.across(), {.collective = COLLTOOL_ALLREDUCE, .bytes = chunk.own.bytes}, sum,
              recv_buffer + chunk.own.offset);
  }
  for (const Slices& chunk : chunks) lanes.allgather(steps, chunk, recv_buffer);
}

}  // namespace colltool::hier
