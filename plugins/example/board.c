/* A direct algorithm: a short allreduce in which each rank posts its vector in shared memory, and reads all.
 */
#include <colltool/plugin.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { most_bytes = 1024 };

/* Two slots suffice: nobody can end the next run before all have ended this one. */
struct board {
  _Atomic uint64_t posted; /* the latest run */
  unsigned char slots[2][most_bytes];
};

struct state {
  const colltool_team* team;
  const colltool_operands* operands;
  uint64_t run;
  void* boards[]; /* one for each rank */
};

static void* attach(const colltool_team* team) {
  struct state* state = calloc(1, sizeof *state + team->ranks * sizeof(void*));
  if (state != NULL) *state = (struct state){.team = team, .run = team->first_count};
  return state;
}

static const char* prepare(void* given) {
  struct state* state = given;
  const colltool_team* team = state->team;
  const size_t zeroed = offsetof(struct board, slots);
  if (team->memory(team, "boards", sizeof(struct board), zeroed, state->boards) == 0) return NULL;
  return "there is no shared memory for the boards";
}

static colltool_progress start(void* given, const colltool_operands* operands, const int64_t* parameters) {
  (void)parameters;
  struct state* state = given;
  struct board* own = state->boards[state->team->rank];
  state->operands = operands;
  ++state->run;
  memcpy(own->slots[state->run % 2], operands->call.in_place ? operands->recv : operands->send,
         operands->call.bytes);
  atomic_store_explicit(&own->posted, state->run, memory_order_release);
  return COLLTOOL_MOVED;
}

static colltool_progress advance(void* given) {
  const struct state* state = given;
  const colltool_operands* operands = state->operands;
  for (int rank = 0; rank < state->team->ranks; ++rank) {
    struct board* board = state->boards[rank];
    if (atomic_load_explicit(&board->posted, memory_order_acquire) < state->run) return COLLTOOL_WAITING;
  }
  for (int rank = 0; rank < state->team->ranks; ++rank) {
    const void* slot = ((struct board*)state->boards[rank])->slots[state->run % 2];
    if (rank == 0) {
      memcpy(operands->recv, slot, operands->call.bytes);
    } else {
      operands->reducer->apply(operands->reducer, operands->recv, operands->recv, slot, operands->call.bytes);
    }
  }
  return COLLTOOL_DONE;
}

const colltool_plugin* colltool_plugin_v1(void) {
  static const colltool_direct direct = {
      .size = sizeof direct, .prepare = prepare, .start = start, .advance = advance};
  static const colltool_algorithm read_all = {.size = sizeof read_all,
                                              .collective = COLLTOOL_ALLREDUCE,
                                              .name = "read_all",
                                              .summary = "Each rank posts its vector, and reads all",
                                              .limits = {.max_bytes = most_bytes},
                                              .direct = &direct};
  static const colltool_algorithm* const algorithms[] = {&read_all, NULL};
  static const colltool_component board = {.size = sizeof board,
                                           .name = "board",
                                           .summary = "An example",
                                           .algorithms = algorithms,
                                           .attach = attach,
                                           .detach = free};
  static const colltool_component* const components[] = {&board, NULL};
  static const colltool_plugin plugin = {.size = sizeof plugin,
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = "board",
                                         .version = "1",
                                         .components = components};
  return &plugin;
}
