// What hier offers. Each list is in order of preference, and every algorithm can serve every call.
#include <colltool/plugin.hpp>

#include "algorithms.hpp"

namespace colltool::hier {
namespace {

using plugin::Algorithm;
using plugin::planner;

constexpr int64_t KiB = 1024;
constexpr uint32_t needs = COLLTOOL_USES_SUBGROUPS | COLLTOOL_IGNORES_GROUP_OF;

using Algorithms = std::vector<Algorithm>;
using Through = void (*)(const Steps&, const Hierarchy&);

constexpr auto leaders =
    plugin::number_parameter("leaders", "Ranks of a node that use the network; 0: all", 0, 0, 1024);
constexpr auto switches =
    plugin::number_parameter("switches", "1 adds a level for the nodes of each leaf switch", 0, 0, 1);

template <Through Write>
void plan_simple(Builder& b) {
  Write({b}, Hierarchy(b, b.parameter(0) != 0));
}

template <Through Write>
void plan_pipeline(Builder& b) {
  b.repeat(b.parameter(0), b.parameter(1));
  Write({b, true}, Hierarchy(b, b.parameter(2) != 0));
}

template <Through Write>
Algorithm simple(uint64_t suits_up_to = 0) {
  return {"simple",
          "One level after another, through leaders",
          planner<plan_simple<Write>>,
          {switches},
          {0, 0, 0, suits_up_to},
          needs};
}

template <Through Write>
Algorithm pipeline() {
  return {"pipeline",
          "Segments through leaders, with all levels busy at once",
          planner<plan_pipeline<Write>>,
          {plugin::bytes_parameter("segment", "Bytes in one step of a level; 0 leaves the message uncut",
                                   256 * KiB, 0, int64_t{1} << 40),
           plugin::number_parameter("window", "Segments in flight", 4, 1, 64), switches},
          {},
          needs};
}

Algorithm sliced(colltool_planner plan, uint64_t suits_up_to = 0) {
  return {"sliced",
          "Several ranks of a node each take a slice across the nodes",
          plan,
          {leaders},
          {0, 0, 0, suits_up_to},
          needs};
}

Algorithm sliced_in_chunks(colltool_planner plan) {
  Algorithm algorithm = sliced(plan);
  algorithm.parameters.push_back(
      plugin::number_parameter("chunks", "Parts of the message, whose steps overlap", 1, 1, 64));
  return algorithm;
}

Algorithm double_tree(colltool_planner plan, uint32_t further_needs = 0) {
  return {"double_tree",
          "Segments along two binary trees of the nodes, and meanwhile within each",
          plan,
          {plugin::bytes_parameter("segment", "Longest message; 0 leaves each half uncut", 64 * KiB, 0,
                                   int64_t{1} << 40),
           plugin::number_parameter("window", "Segments in flight", 32, 1, 64)},
          {},
          needs | further_needs};
}

Algorithms allgathers() {
  return {simple<allgather_through>(),
          {"ring",
           "Leaders pass blocks around a ring, while their nodes share those that have come",
           planner<ring_allgather>,
           {plugin::bytes_parameter("batch", "Bytes in one message, or else one node's blocks", 64 * KiB, 0,
                                    int64_t{1} << 40)},
           {},
           needs},
          sliced(planner<sliced_allgather>)};
}

Algorithms reduce_scatters() {
  return {simple<reduce_scatter_through>(16),
          sliced(planner<sliced_reduce_scatter>, 2 * KiB),
          {"ring",
           "Leaders pass sums around a ring, while their nodes work on the next",
           planner<ring_reduce_scatter>,
           {leaders},
           {},
           needs}};
}

Algorithms scans() { return {simple<scan_through>(512 * KiB), pipeline<scan_through>()}; }

Algorithms aggregated(colltool_planner in_lanes, colltool_planner by_leaders) {
  return {{"lanes", "Ranks of equal index exchange the blocks for whole nodes", in_lanes, {}, {}, needs},
          {"leaders", "One message for each pair of nodes", by_leaders, {leaders}, {}, needs}};
}

Algorithms irregular_alltoalls() {
  Algorithms algorithms = aggregated(planner<alltoallv_in_lanes>, planner<alltoallv_by_leaders>);
  for (Algorithm& algorithm : algorithms) {
    algorithm.parameters.push_back(
        plugin::bytes_parameter("slot", "Room for each block in a bundle; longer ones go by themselves", 64,
                                0, longest_bundled_block));
  }
  return algorithms;
}

Algorithm split() {
  return {"split",
          "Neighbors on the node in one step of that level, the rest by messages",
          planner<split_among_neighbors>,
          {},
          {},
          needs};
}

const plugin::Component& component() {
  // Never destroyed: collectives may run in exit handlers.
  static const auto& offers = *new plugin::Component(
      "hier", "Collectives in levels, within and between nodes",
      {{COLLTOOL_BARRIER, {simple<barrier_through>()}},
       {COLLTOOL_BCAST,
        {simple<bcast_through>(512 * KiB), pipeline<bcast_through>(), sliced_in_chunks(planner<sliced_bcast>),
         double_tree(planner<double_tree_bcast>)}},
       {COLLTOOL_REDUCE,
        {simple<reduce_through>(512 * KiB), pipeline<reduce_through>(),
         sliced_in_chunks(planner<sliced_reduce>),
         double_tree(planner<double_tree_reduce>, COLLTOOL_NEEDS_COMMUTATIVE)}},
       {COLLTOOL_ALLREDUCE,
        {simple<allreduce_through>(64 * KiB), sliced_in_chunks(planner<sliced_allreduce>),
         pipeline<allreduce_through>()}},
       {COLLTOOL_GATHER, {simple<gather_through>()}},
       {COLLTOOL_SCATTER, {simple<scatter_through>()}},
       {COLLTOOL_ALLGATHER, allgathers()},
       {COLLTOOL_ALLGATHERV, allgathers()},
       {COLLTOOL_ALLTOALL, aggregated(planner<alltoall_in_lanes>, planner<alltoall_by_leaders>)},
       {COLLTOOL_ALLTOALLV, irregular_alltoalls()},
       {COLLTOOL_ALLTOALLW, irregular_alltoalls()},
       {COLLTOOL_REDUCE_SCATTER, reduce_scatters()},
       {COLLTOOL_REDUCE_SCATTER_BLOCK, reduce_scatters()},
       {COLLTOOL_SCAN, scans()},
       {COLLTOOL_EXSCAN, scans()},
       {COLLTOOL_NEIGHBOR_ALLGATHER, {split()}},
       {COLLTOOL_NEIGHBOR_ALLGATHERV, {split()}},
       {COLLTOOL_NEIGHBOR_ALLTOALL, {split()}},
       {COLLTOOL_NEIGHBOR_ALLTOALLV, {split()}},
       {COLLTOOL_NEIGHBOR_ALLTOALLW, {split()}}});
  return offers;
}

}  // namespace
}  // namespace colltool::hier

const colltool_plugin* colltool_plugin_v1() {
  static const colltool_component* const components[] = {colltool::hier::component().get(), nullptr};
  static const colltool_plugin plugin = {sizeof plugin, COLLTOOL_PLUGIN_ABI, "hier", COLLTOOL_VERSION,
                                         nullptr,       components};
  return &plugin;
}
