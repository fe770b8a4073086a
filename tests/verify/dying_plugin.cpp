// Algorithms that throw, crash or never return, each from some number of ranks on, and a sound one after
// them.
#include <unistd.h>

#include <colltool/plugin.hpp>
#include <csignal>
#include <cstdio>
#include <cstdlib>

namespace {

using namespace colltool::plugin;

template <void (*Fail)()>
void bcast_or(Builder& b) {
  if (b.ranks >= 3 && b.rank == 2) Fail();
  if (b.rank != b.call.root) b.recv(b.call.root, recv_buffer, b.call.bytes);
  for (int peer = 0; b.rank == b.call.root && peer < b.ranks; ++peer) {
    if (peer != b.rank) b.send(peer, recv_buffer, b.call.bytes);
  }
}

void throw_error() { throw std::runtime_error("no tree for three"); }
void throw_text() { throw "a bare text"; }  // NOLINT
void throw_number() { throw 3; }
void touch_nothing() { std::raise(SIGSEGV); }
void give_up() {
  std::fputs("check failed: ranks < 3\n", stderr);
  std::abort();
}
void leave() { std::exit(0); }
void hang() {
  for (;;) pause();
}
void chat() { std::puts("thinking"); }

int without_wrapper(colltool_builder* table, const colltool_shape* shape, const colltool_call* call,
                    const int64_t* parameters) {
  Builder builder(table, shape, call, parameters);
  bcast_or<throw_error>(builder);
  return 0;
}

template <void (*Fail)()>
constexpr colltool_direct kernel{
    sizeof(colltool_direct), nullptr,
    [](void*, const colltool_operands*, const int64_t*) { return COLLTOOL_MOVED; },
    [](void*) {
      Fail();
      return COLLTOOL_DONE;
    }};

void* attach_team(const colltool_team* team) { return const_cast<colltool_team*>(team); }

}  // namespace

const colltool_plugin* colltool_plugin_v1() {
  static const Component dying("dying", "",
                               {{COLLTOOL_BCAST,
                                 {{"throws", "", planner<bcast_or<throw_error>>},
                                  {"throws_text", "", planner<bcast_or<throw_text>>},
                                  {"throws_number", "", planner<bcast_or<throw_number>>},
                                  {"unwrapped", "", without_wrapper},
                                  {"segfaults", "", planner<bcast_or<touch_nothing>>},
                                  {"aborts", "", planner<bcast_or<give_up>>},
                                  {"exits", "", planner<bcast_or<leave>>},
                                  {"hangs", "", planner<bcast_or<hang>>},
                                  {"sound", "", planner<bcast_or<chat>>}}}});
  static const Component crashing(
      "crashing", "", {{COLLTOOL_BCAST, {{.name = "step", .direct = &kernel<touch_nothing>}}}}, attach_team);
  static const Component hanging(
      "hanging", "", {{COLLTOOL_BCAST, {{.name = "step", .direct = &kernel<hang>}}}}, attach_team);
  static const colltool_component* const components[] = {dying.get(), crashing.get(), hanging.get(), nullptr};
  static const colltool_plugin plugin = {sizeof plugin, COLLTOOL_PLUGIN_ABI, "dying", "1",
                                         nullptr,       components};
  return &plugin;
}
