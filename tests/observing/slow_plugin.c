/* A right but slow allreduce and bcast for two ranks, which first send a byte back and forth. */
#include <colltool/plugin.h>

static const colltool_place sent = {COLLTOOL_SEND_BUFFER, 0}, received = {COLLTOOL_RECV_BUFFER, 0};

static void dawdle(colltool_builder* builder, int rank, int64_t trips) {
  const colltool_place byte = builder->scratch(builder, 1);
  for (int64_t trip = 0; trip < trips; ++trip)
    (trip % 2 == rank ? builder->send : builder->recv)(builder, 1 - rank, byte, 1);
  builder->fence(builder);
}

static int plan_allreduce(colltool_builder* builder, const colltool_shape* shape, const colltool_call* call,
                          const int64_t* parameters) {
  const colltool_place own = call->in_place ? received : sent,
                       theirs = builder->scratch(builder, call->bytes);
  dawdle(builder, shape->rank, parameters[0]);
  builder->recv(builder, 1 - shape->rank, theirs, call->bytes);
  builder->send(builder, 1 - shape->rank, own, call->bytes);
  builder->reduce(builder, received, shape->rank == 0 ? own : theirs, shape->rank == 0 ? theirs : own,
                  call->bytes);
  return 0;
}

static int plan_bcast(colltool_builder* builder, const colltool_shape* shape, const colltool_call* call,
                      const int64_t* parameters) {
  dawdle(builder, shape->rank, parameters[0]);
  (shape->rank == call->root ? builder->send : builder->recv)(builder, 1 - shape->rank, received,
                                                              call->bytes);
  return 0;
}

const colltool_plugin* colltool_plugin_v1(void) {
  static const colltool_parameter trips = {sizeof trips, "trips", "Messages before the real ones",
                                           200,          0,       1000};
  static const colltool_parameter* const parameters[] = {&trips, NULL};
#define ALGORITHM(ID, its_name, planner, its_needs)                                                       \
  {                                                                                                       \
    .size = sizeof(colltool_algorithm), .collective = (ID), .name = (its_name), .parameters = parameters, \
    .needs = (its_needs), .limits = {2, 2}, .plan = (planner)                                             \
  }
  static const colltool_algorithm all[] = {
      ALGORITHM(COLLTOOL_ALLREDUCE, "dawdling", plan_allreduce, 0),
      ALGORITHM(COLLTOOL_ALLREDUCE, "exact_only", plan_allreduce, COLLTOOL_NEEDS_EXACT),
      ALGORITHM(COLLTOOL_BCAST, "dawdling", plan_bcast, 0)};
  static const colltool_algorithm* const algorithms[] = {&all[0], &all[1], &all[2], NULL};
  static const colltool_component slow = {.size = sizeof slow, .name = "slow", .algorithms = algorithms};
  static const colltool_component* const components[] = {&slow, NULL};
  static const colltool_plugin plugin = {
      .size = sizeof plugin, .abi = COLLTOOL_PLUGIN_ABI, .name = "slow", .components = components};
  return &plugin;
}
