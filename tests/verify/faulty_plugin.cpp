#include <colltool/plugin.hpp>

namespace {

using namespace colltool::plugin;

// Right up to 6 ranks.
void forgetful_bcast(Builder& b) {
  const int served = b.ranks < 6 ? b.ranks : 6;
  if (b.rank != b.call.root && b.rank < served) b.recv(b.call.root, recv_buffer, b.call.bytes);
  for (int peer = 0; b.rank == b.call.root && peer < served; ++peer) {
    if (peer != b.rank) b.send(peer, recv_buffer, b.call.bytes);
  }
}

void* attach_nothing(const colltool_team*) { return nullptr; }

}  // namespace

const colltool_plugin* colltool_plugin_v1() {
  static const colltool_direct kernel{
      sizeof kernel, nullptr, [](void*, const colltool_operands*, const int64_t*) { return COLLTOOL_FAILED; },
      [](void*) { return COLLTOOL_FAILED; }};
  static const Component component(
      "third", "",
      {{COLLTOOL_BCAST,
        {{.name = "forget\"ful", .plan = planner<forgetful_bcast>},
         {.name = "small", .plan = planner<forgetful_bcast>, .limits = {.max_ranks = 6}},
         {.name = "kernel", .direct = &kernel}}}},
      attach_nothing);
  static const colltool_component* const components[] = {component.get(), nullptr};
  static const colltool_plugin plugin = {sizeof plugin, COLLTOOL_PLUGIN_ABI, "third", "1",
                                         nullptr,       components};
  return &plugin;
}
