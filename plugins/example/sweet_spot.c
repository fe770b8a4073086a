/* A PSet model: a job that scales perfectly up to one size, and gets slower beyond it. */
#include <colltool/plugin.h>

static double speedup(const colltool_pset_query* query, int32_t ranks) {
  const double best = query->values[0].number;
  return ranks <= best ? ranks : best * best / ranks;
}

static const colltool_pset_parameter best_size = {.size = sizeof best_size,
                                                  .name = "best",
                                                  .summary = "The fastest size",
                                                  .default_value = 4,
                                                  .min_value = 1,
                                                  .max_value = 1e6,
                                                  .is_whole = 1};
static const colltool_pset_parameter* const parameters[] = {&best_size, NULL};
static const colltool_pset_model model = {.size = sizeof model,
                                          .name = "SweetSpotModel",
                                          .summary = "Scaling model: fastest at one size",
                                          .parameters = parameters,
                                          .speedup = speedup};
static const colltool_pset_model* const models[] = {&model, NULL};

const colltool_plugin* colltool_plugin_v1(void) {
  static const colltool_plugin plugin = {.size = sizeof plugin,
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = "sweet_spot",
                                         .version = "1",
                                         .pset_models = models};
  return &plugin;
}
