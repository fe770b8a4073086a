// What hier offers. Each list is in order of preference, and every algorithm can serve every call.
#include <colltool/plugin.hpp>

#include "algorithms.hpp"

namespace colltool::hier {
namespace {

using plugin::Algorithm;
using plugin::planner;

constexpr int64_t KiB = 1024;
constexpr uint32_t needs = COLLTOOL_USES_SUBGROUPS | COLLTOOL_IGNORES_GROUP_OF;

Algorithm simple(colltool_planner plan, uint64_t suits_up_to = 0) {
  return {"simple", "One level after another, through leaders", plan, {}, {0, 0, 0, suits_up_to}, needs};
}

Algorithm pipeline(colltool_planner plan) {
  return {"pipeline",
          "Segments through leaders, with all levels busy at once",
          plan,
          {plugin::bytes_parameter("segment", "Bytes in one step of a level; 0 leaves the message uncut",
                                   256 * KiB, 0, int64_t{1} << 40),
           plugin::number_parameter("window", "Segments in flight", 4, 1, 64)},
          {},
          needs};
}

Algorithm sliced(colltool_planner plan) {
  return {"sliced", "Every rank of a node takes a slice across the nodes", plan, {}, {}, needs};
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
      {{COLLTOOL_BARRIER, {simple(planner<simple_barrier>)}},
       {COLLTOOL_BCAST, {simple(planner<simple_bcast>, 512 * KiB), pipeline(planner<pipeline_bcast>)}},
       {COLLTOOL_REDUCE, {simple(planner<simple_reduce>, 512 * KiB), pipeline(planner<pipeline_reduce>)}},
       {COLLTOOL_ALLREDUCE,
        {simple(planner<simple_allreduce>, 64 * KiB), sliced(planner<sliced_allreduce>),
         pipeline(planner<pipeline_allreduce>)}},
       {COLLTOOL_GATHER, {simple(planner<simple_gather>)}},
       {COLLTOOL_SCATTER, {simple(planner<simple_scatter>)}},
       {COLLTOOL_ALLGATHER, {simple(planner<simple_allgather>)}},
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
