// What p2p offers. Each list is in order of preference, and its bounds say which calls an algorithm suits.
#include <colltool/plugin.hpp>

#include "algorithms.hpp"

namespace colltool::p2p {
namespace {

using plugin::Algorithm;
using plugin::planner;
using Algorithms = std::vector<Algorithm>;

constexpr uint64_t KiB = 1024, MiB = KiB * KiB;
constexpr uint32_t commutative = COLLTOOL_NEEDS_COMMUTATIVE;

constexpr auto radix(int64_t usual) {
  return plugin::number_parameter("radix", "Ranks that meet in one round", usual, 2, 1024);
}
constexpr auto segment(int64_t usual) {
  return plugin::bytes_parameter("segment", "Longest message; 0 leaves messages uncut", usual, 0,
                                 int64_t{1} << 40);
}
constexpr auto in_flight(int64_t usual) {
  return plugin::number_parameter("window", "Segments in flight", usual, 1, 64);
}
constexpr auto segments_in_flight = in_flight(4);
constexpr auto peers_in_flight(int64_t usual) {
  return plugin::number_parameter("window", "Exchanges in flight", usual, 1, 1024);
}

constexpr colltool_bounds up_to(uint64_t bytes, uint64_t ranks = 0) { return {0, ranks, 0, bytes}; }

Algorithm linear(colltool_planner plan, colltool_bounds suits = {}) {
  return {"linear", "Direct messages, all at once", plan, {}, suits};
}
Algorithm knomial(colltool_planner plan, colltool_bounds suits = {}) {
  return {"knomial", "K-nomial tree", plan, {radix(4)}, suits};
}
Algorithm segmented_knomial(colltool_planner plan, int64_t usual_radix, colltool_bounds suits = {}) {
  return {"knomial",
          "K-nomial tree, which may be pipelined",
          plan,
          {radix(usual_radix), segment(0), segments_in_flight},
          suits};
}
Algorithm chain(colltool_planner plan) {
  return {"chain", "Pipelined chain", plan, {segment(128 * KiB), segments_in_flight}};
}
Algorithm binary_tree(colltool_planner plan) {
  return {"binary_tree", "Pipelined binary tree", plan, {segment(128 * KiB), segments_in_flight}};
}
Algorithm doubling(colltool_planner plan, colltool_bounds suits = {},
                   std::vector<colltool_parameter> parameters = {}) {
  return {"recursive_doubling", "Exchanges over growing distances", plan, std::move(parameters), suits};
}
Algorithm rabenseifner(colltool_planner plan) {
  return {"rabenseifner", "Recursive halving, then collecting the slices", plan};
}
Algorithm ring(colltool_planner plan, uint32_t needs = 0, colltool_bounds suits = {}) {
  return {"ring", "Blocks travel around a ring", plan, {segment(MiB), segments_in_flight}, suits, needs};
}
Algorithm bruck(colltool_planner plan, colltool_bounds suits) {
  return {"bruck", "Blocks travel in bundles, in few rounds", plan, {radix(2)}, suits};
}
Algorithm circulant(colltool_planner plan, uint32_t needs = 0) {
  return {"circulant", "Bundles travel around a circle, with no extra round for any number of ranks",
          plan,        {radix(2)},
          {},          needs};
}
Algorithm swing(colltool_planner plan, uint32_t needs = 0) {
  return {"swing", "Halves go to near partners, left and right in turn", plan, {}, {}, needs};
}
Algorithm bine(colltool_planner plan, uint32_t needs = 0) {
  return {"bine", "Binomial tree with short edges, which may be pipelined",
          plan,   {segment(0), segments_in_flight},
          {},     needs};
}
Algorithm double_tree(colltool_planner plan, uint32_t needs = 0) {
  return {"double_tree",
          "Two pipelined binary trees, each with half of the data",
          plan,
          {segment(32 * KiB), in_flight(32)},
          {},
          needs};
}
Algorithm pairwise(colltool_planner plan, int64_t usual_window = 32) {
  return {"pairwise", "Staggered direct messages, a window at a time", plan, {peers_in_flight(usual_window)}};
}

Algorithms barriers() {
  return {{"dissemination", "Signals over growing distances", planner<dissemination_barrier>, {radix(2)}},
          knomial(planner<knomial_barrier>),
          linear(planner<linear_barrier>)};
}

Algorithms bcasts() {
  return {linear(planner<linear_bcast>, up_to(0, 3)),
          segmented_knomial(planner<knomial_bcast>, 4, up_to(32 * KiB)),
          {"scatter_ring",
           "Scatter, then allgather around a ring",
           planner<scatter_ring_bcast>,
           {},
           {0, 64, MiB, 0}},
          {"scatter_allgather",
           "Scatter, then allgather by doubling",
           planner<scatter_allgather_bcast>,
           {radix(2)}},
          binary_tree(planner<binary_tree_bcast>),
          chain(planner<chain_bcast>),
          bine(planner<bine_bcast>),
          swing(planner<swing_bcast>),
          double_tree(planner<double_tree_bcast>)};
}

Algorithms reduces() {
  return {segmented_knomial(planner<knomial_reduce>, 2, up_to(16 * KiB)),
          rabenseifner(planner<rabenseifner_reduce>),
          binary_tree(planner<binary_tree_reduce>),
          chain(planner<chain_reduce>),
          linear(planner<linear_reduce>),
          bine(planner<bine_reduce>, commutative),
          swing(planner<swing_reduce>, commutative),
          circulant(planner<circulant_reduce>, commutative),
          double_tree(planner<double_tree_reduce>, commutative)};
}

Algorithms allreduces() {
  return {doubling(planner<doubling_allreduce>, up_to(4 * KiB), {radix(2)}),
          ring(planner<ring_allreduce>, commutative, {3, 64, 512 * KiB, 0}),
          rabenseifner(planner<rabenseifner_allreduce>),
          segmented_knomial(planner<knomial_allreduce>, 2),
          linear(planner<linear_allreduce>),
          swing(planner<swing_allreduce>, commutative),
          {"swing_short",
           "Whole vectors go to near partners, left and right in turn",
           planner<swing_short_allreduce>,
           {},
           {},
           COLLTOOL_NEEDS_EXACT},
          circulant(planner<circulant_allreduce>, commutative),
          double_tree(planner<double_tree_allreduce>, commutative)};
}

Algorithms allgathers() {
  return {linear(planner<linear_allgather>, up_to(0, 3)),
          bruck(planner<bruck_allgather>, up_to(16 * KiB)),
          ring(planner<ring_allgather>),
          doubling(planner<doubling_allgather>),
          pairwise(planner<pairwise_allgather>),
          swing(planner<swing_allgather>),
          circulant(planner<circulant_allgather>)};
}

Algorithms irregular_allgathers() {
  return {linear(planner<linear_allgather>, up_to(0, 3)), bruck(planner<bruck_allgather>, up_to(16 * KiB)),
          ring(planner<ring_allgather>), pairwise(planner<pairwise_allgather>),
          circulant(planner<circulant_allgather>)};
}

Algorithms irregular_alltoalls() {
  return {pairwise(planner<pairwise_alltoall>), linear(planner<linear_alltoall>)};
}

Algorithms reduce_scatters() {
  return {{"recursive_halving",
           "Exchanges of halves over shrinking distances",
           planner<halving_reduce_scatter>,
           {},
           up_to(16 * KiB),
           commutative},
          ring(planner<ring_reduce_scatter>, commutative),
          pairwise(planner<pairwise_reduce_scatter>, 4),
          swing(planner<swing_reduce_scatter>, commutative),
          circulant(planner<circulant_reduce_scatter>, commutative)};
}

Algorithms scans(colltool_planner by_doubling, colltool_planner by_chain) {
  return {doubling(by_doubling, up_to(512 * KiB), {radix(2)}), chain(by_chain)};
}

Algorithms among_neighbors() { return {linear(planner<linear_among_neighbors>)}; }

// None of them looks at where the ranks are.
plugin::Offer offer(colltool_collective collective, Algorithms algorithms) {
  for (Algorithm& algorithm : algorithms) algorithm.needs |= COLLTOOL_IGNORES_GROUP_OF;
  return {collective, std::move(algorithms)};
}

const plugin::Component& component() {
  // Never destroyed: collectives may run in exit handlers.
  static const auto& offers = *new plugin::Component(
      "p2p", "Classic algorithms over point-to-point messages",
      {offer(COLLTOOL_BARRIER, barriers()),
       offer(COLLTOOL_BCAST, bcasts()),
       offer(COLLTOOL_REDUCE, reduces()),
       offer(COLLTOOL_ALLREDUCE, allreduces()),
       offer(COLLTOOL_GATHER,
             {knomial(planner<knomial_gather>, up_to(8 * KiB)), linear(planner<linear_gather>)}),
       offer(COLLTOOL_GATHERV, {linear(planner<linear_gather>)}),
       offer(COLLTOOL_SCATTER,
             {knomial(planner<knomial_scatter>, up_to(8 * KiB)), linear(planner<linear_scatter>)}),
       offer(COLLTOOL_SCATTERV, {linear(planner<linear_scatter>)}),
       offer(COLLTOOL_ALLGATHER, allgathers()),
       offer(COLLTOOL_ALLGATHERV, irregular_allgathers()),
       offer(COLLTOOL_ALLTOALL, {bruck(planner<bruck_alltoall>, {13, 0, 0, 256}),
                                 pairwise(planner<pairwise_alltoall>), linear(planner<linear_alltoall>)}),
       offer(COLLTOOL_ALLTOALLV, irregular_alltoalls()),
       offer(COLLTOOL_ALLTOALLW, irregular_alltoalls()),
       offer(COLLTOOL_REDUCE_SCATTER, reduce_scatters()),
       offer(COLLTOOL_REDUCE_SCATTER_BLOCK, reduce_scatters()),
       offer(COLLTOOL_SCAN, scans(planner<doubling_scan>, planner<chain_scan>)),
       offer(COLLTOOL_EXSCAN, scans(planner<doubling_exscan>, planner<chain_exscan>)),
       offer(COLLTOOL_NEIGHBOR_ALLGATHER, among_neighbors()),
       offer(COLLTOOL_NEIGHBOR_ALLGATHERV, among_neighbors()),
       offer(COLLTOOL_NEIGHBOR_ALLTOALL, among_neighbors()),
       offer(COLLTOOL_NEIGHBOR_ALLTOALLV, among_neighbors()),
       offer(COLLTOOL_NEIGHBOR_ALLTOALLW, among_neighbors())});
  return offers;
}

}  // namespace
}  // namespace colltool::p2p

const colltool_plugin* colltool_plugin_v1() {
  static const colltool_component* const components[] = {colltool::p2p::component().get(), nullptr};
  static const colltool_plugin plugin = {sizeof plugin, COLLTOOL_PLUGIN_ABI, "p2p", COLLTOOL_VERSION,
                                         nullptr,       components};
  return &plugin;
}
