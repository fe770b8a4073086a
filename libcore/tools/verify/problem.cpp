#include "verify/problem.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/hash.hpp"
#include "plan/footprint.hpp"

namespace colltool::verify {
namespace {

struct Seat {
  int node, index;
};

std::vector<Seat> seats_of(const Placement& placement, int ranks) {
  const std::vector<int>& sizes = placement.node_sizes;
  std::vector<Seat> seats;
  seats.reserve(ranks);
  for (Seat next{0, 0}; static_cast<int>(seats.size()) < ranks;) {
    seats.push_back(next);
    if (++next.index == (sizes.empty() ? ranks : sizes[next.node % sizes.size()])) next = {next.node + 1, 0};
  }
  const auto turn = [&](const Seat& seat) -> uint64_t {
    if (placement.order == Placement::Order::round_robin) return seat.index;
    return hash_combine(hash_combine(ranks, seat.node), seat.index);
  };
  if (placement.order != Placement::Order::block) {
    std::stable_sort(seats.begin(), seats.end(),
                     [&](const Seat& a, const Seat& b) { return turn(a) < turn(b); });
  }
  return seats;
}

// Numbers the distinct keys in the order in which they first appear.
template <typename Item, typename Key>
std::vector<int32_t> numbered(const std::vector<Item>& items, Key key) {
  std::unordered_map<int64_t, int32_t> numbers;
  std::vector<int32_t> result;
  result.reserve(items.size());
  for (const Item& item : items)
    result.push_back(numbers.try_emplace(key(item), numbers.size()).first->second);
  return result;
}

// Of the block that `source` sends to `target`; -1 stands for a side that does not matter.
uint64_t block_bytes(const Problem& problem, int source, int target) {
  if (!problem.uneven) return problem.bytes;
  return hash_combine(hash_combine(problem.ranks, source + 1), target + 1) % 4 * problem.bytes;
}

// Scattered blocks run backwards, with gaps, from before the buffer's start.
template <typename Size>
std::vector<colltool_block> lay_out(const Problem& problem, int count, bool scattered, Size size_of) {
  std::vector<colltool_block> blocks(count);
  int64_t offset = scattered ? -static_cast<int64_t>(problem.bytes) : 0;
  for (int i = 0; i < count; ++i) {
    const int peer = scattered ? count - 1 - i : i;
    blocks[peer] = {offset, size_of(peer)};
    offset += static_cast<int64_t>(blocks[peer].bytes) + (scattered ? i % 2 * 8 : 0);
  }
  return blocks;
}

struct Edge {
  int32_t peer;
  uint64_t bytes;
};

// A ring in both directions. An uneven problem has further edges, repeated ones and loops, and lacks some.
std::vector<Edge> edges_of(const Problem& problem, int rank, bool are_sent) {
  const int ranks = problem.ranks;
  std::vector<int> distances = {1, ranks - 1};
  if (problem.uneven) distances.insert(distances.end(), {0, 0, 1, 2, ranks / 2});
  for (int& distance : distances) distance %= ranks;
  std::ranges::sort(distances);
  std::vector<Edge> edges;
  for (int index = 0; index < std::ssize(distances); ++index) {
    const int peer = (rank + (are_sent ? distances[index] : ranks - distances[index])) % ranks;
    const int source = are_sent ? rank : peer;
    if (problem.uneven && hash_combine(source, index) % 4 == 0) continue;
    const Collective c = problem.collective;
    const bool is_even = c == COLLTOOL_NEIGHBOR_ALLGATHER || c == COLLTOOL_NEIGHBOR_ALLTOALL;
    edges.push_back({peer, is_even ? problem.bytes
                                   : block_bytes(problem, source, gathers_from_neighbors(c) ? -1 : index)});
  }
  return edges;
}

}  // namespace

std::vector<std::vector<int32_t>> place_ranks(const Placement& placement, int ranks) {
  const std::vector<Seat> seats = seats_of(placement, ranks);
  std::vector<std::vector<int32_t>> levels;
  levels.reserve(placement.inner_sizes.size() + 1);
  for (int size : placement.inner_sizes) {
    levels.push_back(
        numbered(seats, [&](const Seat& seat) { return int64_t{seat.node} << 32 | seat.index / size; }));
  }
  levels.push_back(numbered(seats, [](const Seat& seat) { return seat.node; }));
  return levels;
}

Layout layout_for(const Placement& placement, int ranks) {
  const std::vector<int>& sizes = placement.switch_sizes;
  if (sizes.empty()) return Layout(place_ranks(placement, ranks));
  std::vector<int32_t> switch_of_node;  // There are no more nodes than ranks.
  for (int32_t key = 0; std::ssize(switch_of_node) < ranks; ++key)
    switch_of_node.insert(switch_of_node.end(), sizes[key % sizes.size()], key);
  return Layout(
      place_ranks(placement, ranks), {},
      numbered(seats_of(placement, ranks), [&](const Seat& seat) { return switch_of_node[seat.node]; }));
}

bool can_be_in_place(Collective c) {
  return c != COLLTOOL_BARRIER && c != COLLTOOL_BCAST && c != COLLTOOL_ALLTOALL && c != COLLTOOL_ALLTOALLV &&
         c != COLLTOOL_ALLTOALLW && c != COLLTOOL_REDUCE_SCATTER && c != COLLTOOL_REDUCE_SCATTER_BLOCK &&
         !is_among_neighbors(c);
}

void RankCall::lay_out_edges(const Problem& problem, int rank, bool scattered) {
  const auto peers_with_blocks = [&](bool are_sent, std::vector<colltool_block>& blocks) {
    const std::vector<Edge> edges = edges_of(problem, rank, are_sent);
    blocks =
        lay_out(problem, static_cast<int>(edges.size()), scattered, [&](int at) { return edges[at].bytes; });
    std::vector<int32_t> peers(edges.size());
    std::ranges::transform(edges, peers.begin(), &Edge::peer);
    return peers;
  };
  neighbors_ = std::make_unique<plan::Neighbors>(peers_with_blocks(true, send_blocks_),
                                                 peers_with_blocks(false, recv_blocks_));
  if (gathers_from_neighbors(problem.collective)) {
    for (colltool_block& block : send_blocks_) block.offset = 0;
  }
  call_.send_blocks = send_blocks_.data();
  call_.recv_blocks = recv_blocks_.data();
  call_.neighbors = neighbors_->get();
}

RankCall::RankCall(const Problem& problem, int rank)
    : call_{sizeof call_,
            problem.collective,
            problem.root,
            problem.in_place && (!has_root(problem.collective) || rank == problem.root) ? 1 : 0,
            problem.commutative ? 1 : 0,
            problem.element_bytes,
            problem.bytes} {
  if (!is_irregular(problem.collective)) return;
  const bool sends = plan::has_send_blocks(call_, rank), receives = plan::has_recv_blocks(call_, rank);
  const bool by_pair = sends && receives;
  const bool scattered = problem.uneven && problem.collective != COLLTOOL_REDUCE_SCATTER && rank % 3 != 1;
  call_.bytes = by_pair ? 0 : block_bytes(problem, rank, -1);
  if (is_among_neighbors(problem.collective)) {
    lay_out_edges(problem, rank, scattered);
    return;
  }
  if (sends) {
    send_blocks_ = lay_out(problem, problem.ranks, scattered, [&](int peer) {
      return by_pair ? block_bytes(problem, rank, peer) : block_bytes(problem, peer, -1);
    });
    call_.send_blocks = send_blocks_.data();
  }
  if (receives) {
    recv_blocks_ = lay_out(problem, problem.ranks, scattered,
                           [&](int peer) { return block_bytes(problem, peer, by_pair ? rank : -1); });
    call_.recv_blocks = recv_blocks_.data();
  }
}

}  // namespace colltool::verify
