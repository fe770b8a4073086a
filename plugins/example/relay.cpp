// A collective component: a broadcast in which each rank passes the message to the next, in segments.
#include <colltool/plugin.hpp>

namespace {

using namespace colltool::plugin;

void pass_along(Builder& plan) {
  const int distance = (plan.rank - plan.call.root + plan.ranks) % plan.ranks;
  plan.repeat(plan.parameter(0), /*window=*/4);
  if (distance > 0) plan.recv((plan.rank - 1 + plan.ranks) % plan.ranks, recv_buffer, plan.call.bytes);
  if (distance < plan.ranks - 1) plan.send((plan.rank + 1) % plan.ranks, recv_buffer, plan.call.bytes);
}

}  // namespace

const colltool_plugin* colltool_plugin_v1() {
  static const Algorithm pass = {
      .name = "pass_along",
      .summary = "Each rank sends to the next",
      .plan = planner<pass_along>,
      .parameters = {bytes_parameter("segment", "Bytes in each message", 64 << 10, 1, 1 << 30)}};
  // Never destroyed: collectives may run in exit handlers.
  static const Component& relay = *new Component("relay", "An example", {{COLLTOOL_BCAST, {pass}}});
  static const colltool_component* const components[] = {relay.get(), nullptr};
  static const colltool_plugin plugin = {.size = sizeof(colltool_plugin),
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = "relay",
                                         .version = "1",
                                         .components = components};
  return &plugin;
}
