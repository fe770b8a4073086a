// A bcast through one slot, right but for the fault that each of its algorithms plants.
#include <atomic>
#include <colltool/plugin.hpp>
#include <cstring>
#include <vector>

namespace {

enum class Fault { none, early_flag, reused_slot, narrow_counter, overrun };

struct Board {
  std::atomic<uint64_t> posted, finished;
  std::byte slot[112];
};

struct State {
  const colltool_team* team;
  std::vector<Board*> boards;
  uint64_t run;
  const colltool_operands* operands = nullptr;
};

const char* prepare(void* given) {
  State& state = *static_cast<State*>(given);
  const colltool_team* team = state.team;
  if (team->memory(team, "board", sizeof(Board), sizeof(Board),
                   reinterpret_cast<void**>(state.boards.data())) != 0)
    return "no memory";
  state.boards[team->rank]->finished = state.run;
  return nullptr;
}

template <Fault Planted>
colltool_progress advance(void* given) {
  State& state = *static_cast<State*>(given);
  const colltool_call& call = state.operands->call;
  Board& roots = *state.boards[call.root];
  const uint64_t stamp = Planted == Fault::narrow_counter ? static_cast<uint32_t>(state.run) : state.run;
  if (state.team->rank != call.root) {
    if (roots.posted < stamp) return COLLTOOL_WAITING;
    std::memcpy(state.operands->recv, roots.slot, call.bytes);
  } else {
    for (const Board* board : state.boards) {
      if (Planted != Fault::reused_slot && board->finished < state.run - 1) return COLLTOOL_WAITING;
    }
    if (Planted == Fault::early_flag && roots.posted.exchange(stamp) != stamp) return COLLTOOL_MOVED;
    std::memcpy(roots.slot, state.operands->recv, call.bytes);
    if (Planted == Fault::overrun) *reinterpret_cast<std::byte*>(&roots + 1) = {};
    roots.posted = stamp;
  }
  state.boards[state.team->rank]->finished = state.run;
  return COLLTOOL_DONE;
}

template <Fault Planted>
colltool_progress start(void* given, const colltool_operands* operands, const int64_t* /*parameters*/) {
  State& state = *static_cast<State*>(given);
  ++state.run;
  state.operands = operands;
  return advance<Planted>(given);
}

template <Fault Planted>
const colltool_component* component(const char* name) {
  static constexpr colltool_direct kernel{sizeof kernel, prepare, start<Planted>, advance<Planted>};
  static const colltool::plugin::Component made(
      name, "",
      {{COLLTOOL_BCAST, {{.name = "board", .limits = {.max_bytes = sizeof Board::slot}, .direct = &kernel}}}},
      [](const colltool_team* team) -> void* {
        return new State{team, std::vector<Board*>(team->ranks), team->first_count};
      },
      [](void* state) { delete static_cast<State*>(state); });
  return made.get();
}

}  // namespace

const colltool_plugin* colltool_plugin_v1() {
  static const colltool_component* const components[] = {
      component<Fault::none>("sound"),        component<Fault::early_flag>("early"),
      component<Fault::reused_slot>("reuse"), component<Fault::narrow_counter>("wrap"),
      component<Fault::overrun>("overrun"),   nullptr};
  static const colltool_plugin plugin = {sizeof plugin, COLLTOOL_PLUGIN_ABI, "boards", "1",
                                         nullptr,       components};
  return &plugin;
}
