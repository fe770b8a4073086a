/* A barrier and a bcast that do nothing, and so are the fastest of all. */
#include <colltool/plugin.h>

static int plan_nothing(colltool_builder* builder, const colltool_shape* shape, const colltool_call* call,
                        const int64_t* parameters) {
  (void)builder, (void)shape, (void)call, (void)parameters;
  return 0;
}

const colltool_plugin* colltool_plugin_v1(void) {
  static const colltool_algorithm list[] = {
      {.size = sizeof *list, .collective = COLLTOOL_BARRIER, .name = "nothing", .plan = plan_nothing},
      {.size = sizeof *list, .collective = COLLTOOL_BCAST, .name = "nothing", .plan = plan_nothing}};
  static const colltool_algorithm* const algorithms[] = {&list[0], &list[1], NULL};
  static const colltool_component idle = {.size = sizeof idle, .name = "idle", .algorithms = algorithms};
  static const colltool_component* const components[] = {&idle, NULL};
  static const colltool_plugin plugin = {
      .size = sizeof plugin, .abi = COLLTOOL_PLUGIN_ABI, .name = "idle", .components = components};
  return &plugin;
}
