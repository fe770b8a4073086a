#include "mpi/neighborhood.hpp"

#include <algorithm>

namespace colltool::mpi {
namespace {

struct PeerLists {
  std::vector<int> targets, sources;
};

PeerLists cartesian_peers(MPI_Comm comm) {
  int dimensions = 0;
  check(host.Cartdim_get(comm, &dimensions), "MPI_Cartdim_get");
  std::vector<int> peers;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    int before = 0, after = 0;
    check(host.Cart_shift(comm, dimension, 1, &before, &after), "MPI_Cart_shift");
    peers.insert(peers.end(), {before, after});
  }
  return {peers, peers};
}

PeerLists graph_peers(MPI_Comm comm, int rank) {
  int count = 0;
  check(host.Graph_neighbors_count(comm, rank, &count), "MPI_Graph_neighbors_count");
  std::vector<int> peers(count);
  if (count != 0) check(host.Graph_neighbors(comm, rank, count, peers.data()), "MPI_Graph_neighbors");
  return {peers, peers};
}

PeerLists distributed_graph_peers(MPI_Comm comm) {
  int in = 0, out = 0, is_weighted = 0;
  check(host.Dist_graph_neighbors_count(comm, &in, &out, &is_weighted), "MPI_Dist_graph_neighbors_count");
  // Some libraries refuse a null array, even an empty one.
  std::vector<int> sources(in + 1), targets(out + 1), weights(in + out + 1);
  check(
      host.Dist_graph_neighbors(comm, in, sources.data(), weights.data(), out, targets.data(), &weights[in]),
      "MPI_Dist_graph_neighbors");
  sources.pop_back();
  targets.pop_back();
  return {targets, sources};
}

// With `swaps_pairs`, blocks from one peer match in the order 1, 0, 3, 2 and so on.
template <typename Distance>
std::vector<int32_t> sort_edges(const std::vector<int>& peers, bool swaps_pairs, Distance distance,
                                Neighborhood::Edges& edges) {
  edges.degree = static_cast<int>(peers.size());
  for (int index = 0; index < edges.degree; ++index) {
    const int block = swaps_pairs ? index ^ 1 : index;
    if (peers[block] != MPI_PROC_NULL) edges.blocks.push_back(block);
  }
  std::ranges::stable_sort(edges.blocks, {}, [&](int block) { return distance(peers[block]); });
  std::vector<int32_t> sorted(edges.blocks.size());
  std::ranges::transform(edges.blocks, sorted.begin(), [&](int block) { return peers[block]; });
  return sorted;
}

}  // namespace

std::optional<Neighborhood> Neighborhood::of(MPI_Comm comm) {
  int kind = MPI_UNDEFINED, rank = 0, ranks = 0;
  if (host.Topo_test(comm, &kind) != MPI_SUCCESS || kind == MPI_UNDEFINED) return std::nullopt;
  host.Comm_rank(comm, &rank);
  host.Comm_size(comm, &ranks);
  const PeerLists peers = kind == MPI_CART    ? cartesian_peers(comm)
                          : kind == MPI_GRAPH ? graph_peers(comm, rank)
                                              : distributed_graph_peers(comm);
  Neighborhood result;
  for (size_t at = 0; kind == MPI_CART && at < peers.sources.size(); at += 2)
    result.has_tight_ring |= peers.sources[at] != MPI_PROC_NULL && peers.sources[at] == peers.sources[at + 1];
  // On a grid, what is sent backwards arrives from ahead, also where both are one rank (MPI 4.1, 8.6).
  result.neighbors = {sort_edges(
                          peers.targets, false,
                          [&](int peer) { return plan::distance_around(rank, peer, ranks); }, result.out),
                      sort_edges(
                          peers.sources, kind == MPI_CART,
                          [&](int peer) { return plan::distance_around(peer, rank, ranks); }, result.in)};
  return result;
}

Side EdgeBlocks::arrange(const Arguments& a, bool is_send, const Neighborhood::Edges& edges) {
  const bool has_types = a.collective == COLLTOOL_NEIGHBOR_ALLTOALLW;
  const bool is_one_block = is_send && gathers_from_neighbors(a.collective);
  const bool has_one_count = is_one_block || a.collective == COLLTOOL_NEIGHBOR_ALLGATHER ||
                             a.collective == COLLTOOL_NEIGHBOR_ALLTOALL;
  Side given = is_send ? a.send_side() : a.recv_side();
  if (has_types) given.displacements = is_send ? a.send_offsets : a.recv_offsets;
  const size_t count = edges.blocks.size();
  const bool lacks_arrays = given.counts.data == nullptr || given.displacements.data == nullptr ||
                            (has_types && given.types == nullptr);
  if (count != 0 && !has_one_count && lacks_arrays) return {};

  numbers_.resize(2 * count + 1);
  if (has_types) types_.resize(count + 1);
  for (size_t at = 0; at < count; ++at) {
    const int block = edges.blocks[at];
    numbers_[at] = has_one_count ? given.count : given.counts[block];
    numbers_[count + at] = is_one_block    ? 0
                           : has_one_count ? block * given.count
                                           : given.displacements[block];
    if (has_types) types_[at] = given.types[block];
  }
  return {
      given.buffer, 0, given.type, numbers_.data(), &numbers_[count], has_types ? types_.data() : nullptr};
}

}  // namespace colltool::mpi
