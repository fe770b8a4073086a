/* A plugin in plain C, with one algorithm of each form. */
#include <colltool/plugin.h>
#include <stdatomic.h>
#include <stdlib.h>

/* The message goes round a ring, `step` being 1 or -1. */
static int plan_relay(colltool_builder* builder, const colltool_shape* shape, const colltool_call* call,
                      const int64_t* parameters) {
  const colltool_place message = {COLLTOOL_RECV_BUFFER, 0};
  const int32_t step = parameters[0] != 0 ? shape->ranks - 1 : 1;
  const int32_t next = (shape->rank + step) % shape->ranks;
  if (shape->rank != call->root)
    builder->recv(builder, (shape->rank + shape->ranks - step) % shape->ranks, message, call->bytes);
  if (next != call->root) builder->send(builder, next, message, call->bytes);
  return 0;
}

/* Each rank counts the barriers that it has entered. */
typedef struct {
  const colltool_team* team;
  uint64_t entered;
  void* counters[];
} roll_call;

static void* attach(const colltool_team* team) {
  roll_call* state = calloc(1, sizeof(roll_call) + team->ranks * sizeof(void*));
  if (state != NULL) state->team = team;
  return state;
}

static const char* prepare(void* opaque) {
  roll_call* state = opaque;
  const size_t bytes = sizeof(uint64_t);
  return state->team->memory(state->team, "counters", bytes, bytes, state->counters) != 0 ? "no memory"
                                                                                          : NULL;
}

static colltool_progress advance(void* opaque) {
  const roll_call* state = opaque;
  for (int32_t rank = 0; rank < state->team->ranks; ++rank) {
    if (atomic_load((_Atomic uint64_t*)state->counters[rank]) < state->entered) return COLLTOOL_WAITING;
  }
  return COLLTOOL_DONE;
}

static colltool_progress start(void* opaque, const colltool_operands* operands, const int64_t* parameters) {
  (void)operands, (void)parameters;
  roll_call* state = opaque;
  atomic_store((_Atomic uint64_t*)state->counters[state->team->rank], ++state->entered);
  return advance(state) == COLLTOOL_DONE ? COLLTOOL_DONE : COLLTOOL_MOVED;
}

static const colltool_parameter downwards = {
    .size = sizeof downwards, .name = "downwards", .summary = "1: towards lower ranks", .max_value = 1};
static const colltool_parameter* const relay_parameters[] = {&downwards, NULL};
static const colltool_algorithm relay = {.size = sizeof relay,
                                         .collective = COLLTOOL_BCAST,
                                         .name = "relay",
                                         .parameters = relay_parameters,
                                         .limits = {.min_ranks = 2},
                                         .plan = plan_relay};

static const colltool_direct counting = {sizeof counting, prepare, start, advance};
static const colltool_algorithm roll = {
    .size = sizeof roll, .collective = COLLTOOL_BARRIER, .name = "roll_call", .direct = &counting};

static const colltool_algorithm* const algorithms[] = {&relay, &roll, NULL};
static const colltool_component component = {sizeof component, "sample", "for tests",
                                             algorithms,       attach,   free};
static const colltool_component* const components[] = {&component, NULL};

const colltool_plugin* colltool_plugin_v1(void) {
  static const colltool_plugin plugin = {.size = sizeof plugin,
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = "sample",
                                         .version = "1",
                                         .components = components};
  return &plugin;
}
