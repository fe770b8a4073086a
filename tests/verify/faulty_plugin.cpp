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

// Each of the rest is wrong only for some sizes, or for one value of its parameter.
void bcast_first(Builder& b, uint64_t bytes) {
  if (b.rank != b.call.root) b.recv(b.call.root, recv_buffer, bytes);
  for (int peer = 0; b.rank == b.call.root && peer < b.ranks; ++peer) {
    if (peer != b.rank) b.send(peer, recv_buffer, bytes);
  }
}

void counts_in_32_bits(Builder& b) { bcast_first(b, static_cast<uint32_t>(b.call.bytes)); }
void moves_whole_words(Builder& b) { bcast_first(b, b.call.bytes / 4 * 4); }
void needs_a_segment(Builder& b) { bcast_first(b, b.parameter(0) == 0 ? 0 : b.call.bytes); }

void drops_last_segment(Builder& b) {
  const uint64_t segment = b.parameter(0);
  bcast_first(b, b.call.bytes > segment ? b.call.bytes / segment * segment : b.call.bytes);
}

// Right, but its longest plans are too long to verify.
void has_short_segments(Builder& b) {
  b.repeat(1024, 2);
  bcast_first(b, b.call.bytes);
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
  const auto segment = [](int64_t least) { return bytes_parameter("segment", "", 64 << 10, least, 1 << 30); };
  static const Component subtle("subtle", "",
                                {{COLLTOOL_BCAST,
                                  {{"narrow", "", planner<counts_in_32_bits>},
                                   {"words", "", planner<moves_whole_words>},
                                   {"uncut", "", planner<needs_a_segment>, {segment(0)}},
                                   {"tail", "", planner<drops_last_segment>, {segment(4096)}},
                                   {"fine", "", planner<has_short_segments>}}}});
  static const colltool_component* const components[] = {component.get(), subtle.get(), nullptr};
  static const colltool_plugin plugin = {sizeof plugin, COLLTOOL_PLUGIN_ABI, "third", "1",
                                         nullptr,       components};
  return &plugin;
}
