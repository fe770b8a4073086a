#include <colltool/plugin.h>

#include "models.hpp"
#include "policies.hpp"

namespace colltool::pset_models {
namespace {

const colltool_pset_model default_replace = {
    .size = sizeof(colltool_pset_model),
    .name = "DefaultReplaceModel",
    .summary = "Operation model: a change is worth the speedup that it adds",
    .gain = [](const colltool_pset_query*, int32_t, int32_t, double before, double after) {
      return after - before;
    }};

const colltool_pset_model* const models[] = {
    &amdahl,          &inverse_amdahl,    &fitted,         &linear,           &constant, &null_model,
    &default_replace, &replace_generator, &grow_generator, &shrink_generator, nullptr};
const colltool_policy* const policies[] = {&pset_policies::gain, &pset_policies::first_fit,
                                           &pset_policies::backfill, nullptr};

}  // namespace
}  // namespace colltool::pset_models

const colltool_plugin* colltool_plugin_v1() {
  static const colltool_plugin plugin = {.size = sizeof(colltool_plugin),
                                         .abi = COLLTOOL_PLUGIN_ABI,
                                         .name = "pset",
                                         .version = "1",
                                         .pset_models = colltool::pset_models::models,
                                         .policies = colltool::pset_models::policies};
  return &plugin;
}
