#pragma once

#include <colltool/plugin/pset.h>

namespace colltool::pset_models {

extern const colltool_pset_model amdahl, inverse_amdahl, fitted, linear, constant, null_model;
extern const colltool_pset_model replace_generator, grow_generator, shrink_generator;

}  // namespace colltool::pset_models
