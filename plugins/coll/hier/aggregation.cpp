#include "aggregation.hpp"

#include <algorithm>

#include "sorting.hpp"

namespace colltool::hier {
namespace {

// A leader may hold twice as many blocks as its own buffer, or more within these bounds.
constexpr uint64_t most_leader_blocks = 1 << 16, most_leader_bytes = 4 << 20;

// One node's part in the exchange by leaders.
class Dealing {
 public:
  Dealing(Builder& b, uint64_t block, int leaders)
      : b_(b),
        nodes_(b.nodes()),
        node_(own_node(b)),
        starts_(node_starts(b)),
        block_(block),
        most_leaders_(leaders),
        here_(nodes_.group_of(b.rank)),
        size_(node_.members.size()),
        leaders_(std::min(leaders, size_)) {
    const int own = share_started_by(node_.members.index_of(b.rank), leaders_, size_);
    if (own < 0) return;
    first_node_ = first_node_of(own);
    end_node_ = first_node_of(own + 1);
  }

  // The ranks of the nodes in this one's share.
  int width() const { return starts_[end_node_] - starts_[first_node_]; }

  // Between a rank's block for all ranks, and a leader's row of `width` blocks for each rank of its node.
  void collect(Place own, Place rows) const { move_within_node(true, own, rows); }
  void deal_out(Place rows, Place own) const { move_within_node(false, rows, own); }

  // From those rows to a bundle for each node.
  void bundle(Place bundles, Place rows) const {
    for (int node = first_node_; node < end_node_; ++node) {
      const colltool_block whole = bundle_of(node);
      const uint64_t bytes = whole.bytes / size_;
      for (int row = 0; row < size_; ++row)
        b_.copy(bundles + whole.offset + row * bytes, rows + row * block_ * width() + whole.offset / size_,
                bytes);
    }
  }

  void swap_bundles(Place sent, Place received) const {
    const int count = end_node_ - first_node_;
    if (most_leaders_ == 1 && count > 0) return swap_in_one_step(sent, received);
    for (int turn = 0; turn < count; ++turn) {
      const int node = first_node_ + (here_ + turn) % count, size = nodes_.group_size(node);
      const colltool_block whole = bundle_of(node);
      if (node == here_) {
        b_.copy(received + whole.offset, sent + whole.offset, whole.bytes);
        continue;
      }
      const int leaders = std::min(most_leaders_, size);
      const int peer =
          nodes_.member(node, share_start(share_of(here_, leaders, nodes_.groups()), leaders, size));
      b_.recv(peer, received + whole.offset, whole.bytes);
      b_.send(peer, sent + whole.offset, whole.bytes);
    }
  }

 private:
  int first_node_of(int leader) const { return share_start(leader, leaders_, nodes_.groups()); }
  bool are_nodes_equal() const { return nodes_.smallest() == nodes_.largest(); }

  colltool_block bundle_of(int node) const {
    return {static_cast<int64_t>(block_ * size_ * (starts_[node] - starts_[first_node_])),
            block_ * size_ * nodes_.group_size(node)};
  }

  void move_within_node(bool collects, Place send, Place recv) const {
    const Steps steps{b_};
    const uint64_t all_bytes = block_ * b_.ranks;
    if (size_ == 1) return b_.copy(recv, send, all_bytes);
    if (leaders_ == 1)
      return steps.run(node_,
                       {.collective = collects ? COLLTOOL_GATHER : COLLTOOL_SCATTER, .bytes = all_bytes},
                       send, recv);
    if (leaders_ == size_ && are_nodes_equal() && nodes_.groups() % size_ == 0)
      return steps.run(node_, {.collective = COLLTOOL_ALLTOALL, .bytes = all_bytes / size_}, send, recv);
    const std::vector<colltool_block> rows = blocks_of(size_, [&](int) { return block_ * width(); });
    const std::vector<colltool_block> shares = blocks_of(size_, [&](int index) -> uint64_t {
      const int leader = share_started_by(index, leaders_, size_);
      return leader < 0 ? 0 : block_ * (starts_[first_node_of(leader + 1)] - starts_[first_node_of(leader)]);
    });
    steps.run(node_,
              {.collective = COLLTOOL_ALLTOALLV,
               .send_blocks = (collects ? shares : rows).data(),
               .recv_blocks = (collects ? rows : shares).data()},
              send, recv);
  }

  void swap_in_one_step(Place sent, Place received) const {
    const Group leaders{nodes_.nth_members(0, b_.whole(), 0), COLLTOOL_INTER_NODE};
    if (are_nodes_equal())
      return Steps{b_}.run(leaders, {.collective = COLLTOOL_ALLTOALL, .bytes = bundle_of(0).bytes}, sent,
                           received);
    const std::vector<colltool_block> bundles =
        blocks_of(nodes_.groups(), [&](int node) { return bundle_of(node).bytes; });
    Steps{b_}.run(
        leaders,
        {.collective = COLLTOOL_ALLTOALLV, .send_blocks = bundles.data(), .recv_blocks = bundles.data()},
        sent, received);
  }

  Builder& b_;
  Grouping nodes_;
  Group node_;
  std::vector<int> starts_;
  uint64_t block_;
  int most_leaders_, here_, size_, leaders_;
  int first_node_ = 0, end_node_ = 0;  // this rank's share
};

}  // namespace

Aggregation Aggregation::in_lanes(Builder& b, uint64_t block_bytes) {
  const Grouping nodes = b.nodes();
  if (nodes.smallest() != nodes.largest()) return by_leaders(b, block_bytes, 0);
  const bool bundles = block_bytes != 0 && nodes.groups() > 1 && nodes.largest() > 1;
  return {b, block_bytes, bundles ? Way::lanes : Way::none, 0};
}

Aggregation Aggregation::by_leaders(Builder& b, uint64_t block_bytes, int64_t leaders) {
  const Grouping nodes = b.nodes();
  const uint64_t count = nodes.groups(), largest = nodes.largest();
  if (block_bytes == 0 || count == 1 || largest == 1) return {b, block_bytes, Way::none, 0};
  const uint64_t most_blocks =
      std::max(uint64_t{2} * b.ranks, std::min(most_leader_blocks, most_leader_bytes / block_bytes));
  if (const uint64_t most_nodes = most_blocks / (largest * largest); most_nodes * largest >= count) {
    const uint64_t fewest = (count + most_nodes - 1) / most_nodes, most = std::min(largest, count);
    return {b, block_bytes, Way::leaders,
            static_cast<int>(leaders == 0 ? most : std::clamp<uint64_t>(leaders, fewest, most))};
  }
  return {b, block_bytes, nodes.smallest() == nodes.largest() ? Way::lanes : Way::none, 0};
}

void Aggregation::transpose(Place to, Place from, int rows, int columns) const {
  for_cells(rows, columns, [&](uint64_t row, uint64_t column) {
    b_.copy(to + (column * rows + row) * block_, from + (row * columns + column) * block_, block_);
  });
}

// The network goes first, since the blocks for a node then need no packing.
void Aggregation::exchange_in_lanes(Place from, Place spare) {
  const Steps steps{b_};
  const Group node = own_node(b_);
  const Group lane{b_.nodes().nth_members(node.members.index_of(b_.rank), b_.whole(), 0),
                   COLLTOOL_INTER_NODE};
  const int nodes = lane.members.size(), size = node.members.size();
  arrivals_ = b_.scratch(block_ * b_.ranks);
  steps.run(lane, {.collective = COLLTOOL_ALLTOALL, .bytes = block_ * size}, from, arrivals_);
  transpose(spare, arrivals_, nodes, size);
  steps.run(node, {.collective = COLLTOOL_ALLTOALL, .bytes = block_ * nodes}, spare, arrivals_);
}

void Aggregation::exchange_by_leaders(Place from, Place to) const {
  const Dealing dealing(b_, block_, leaders_);
  const int size = own_node(b_).members.size();
  const uint64_t bytes = block_ * size * dealing.width();
  const Place arrived = b_.scratch(bytes), sorted = b_.scratch(bytes);
  dealing.collect(from, arrived);
  dealing.bundle(sorted, arrived);
  b_.fence();  // Otherwise each of the copies on either side would wait for several steps.
  dealing.swap_bundles(sorted, arrived);
  b_.fence();
  transpose(sorted, arrived, dealing.width(), size);
  dealing.deal_out(sorted, to);
}

void Aggregation::exchange(Place from, Place spare) {
  if (way_ == Way::lanes) return exchange_in_lanes(from, spare);
  exchange_by_leaders(from, spare);
  arrivals_ = spare;
}

Place Aggregation::arrival(int position) const {
  if (way_ != Way::lanes) return arrivals_ + block_ * position;
  const Grouping nodes = b_.nodes();
  return arrivals_ + block_ * (position % nodes.largest() * nodes.groups() + position / nodes.largest());
}

}  // namespace colltool::hier
