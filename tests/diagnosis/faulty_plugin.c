/* An allreduce that forgets the other ranks. */
#include <colltool/plugin.h>

static int plan_alone(colltool_builder* builder, const colltool_shape* shape, const colltool_call* call,
                      const int64_t* parameters) {
  (void)shape, (void)parameters;
  builder->copy(builder, (colltool_place){COLLTOOL_RECV_BUFFER, 0}, (colltool_place){COLLTOOL_SEND_BUFFER, 0},
                call->bytes);
  return 0;
}

const colltool_plugin* colltool_plugin_v1(void) {
  static const colltool_algorithm alone = {
      .size = sizeof alone, .collective = COLLTOOL_ALLREDUCE, .name = "alone", .plan = plan_alone};
  static const colltool_algorithm* const algorithms[] = {&alone, NULL};
  static const colltool_component faulty = {
      .size = sizeof faulty, .name = "faulty", .algorithms = algorithms};
  static const colltool_component* const components[] = {&faulty, NULL};
  static const colltool_plugin plugin = {
      .size = sizeof plugin, .abi = COLLTOOL_PLUGIN_ABI, .name = "faulty", .components = components};
  return &plugin;
}
