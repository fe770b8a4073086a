// A planner for a reduction: an allreduce that sums up along the ranks, and passes the result back.
#include <colltool/plugin.hpp>

namespace {

using namespace colltool::plugin;

void there_and_back(Builder& plan) {
  const uint64_t bytes = plan.call.bytes;
  if (plan.rank == 0) {
    plan.copy(recv_buffer, plan.input(), bytes);
  } else {
    const Place lower_ranks = plan.scratch(bytes);
    plan.recv(plan.rank - 1, lower_ranks, bytes);
    plan.reduce(recv_buffer, lower_ranks, plan.input(), bytes);
  }
  if (plan.rank < plan.ranks - 1) {
    plan.send(plan.rank + 1, recv_buffer, bytes);
    plan.recv(plan.rank + 1, recv_buffer, bytes);
  }
  if (plan.rank > 0) plan.send(plan.rank - 1, recv_buffer, bytes);
}

}  // namespace

const colltool_plugin* colltool_plugin_v1() {
  static const Algorithm chain = {.name = "there_and_back",
                                  .summary = "Sums up along the ranks, and passes the result back",
                                  .plan = planner<there_and_back>,
                                  .needs = COLLTOOL_IGNORES_GROUP_OF};
  // Never destroyed: collectives may run in exit handlers.
  static const Component& fold = *new Component("fold", "An example", {{COLLTOOL_ALLREDUCE, {chain}}});
  static const colltool_component* const components[] = {fold.get(), nullptr};
  static const colltool_plugin plugin = {.size = sizeof(colltool_plugin),
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = "fold",
                                         .version = "1",
                                         .components = components};
  return &plugin;
}
