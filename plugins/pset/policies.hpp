#pragma once

#include <colltool/plugin/policy.h>

namespace colltool::pset_policies {

extern const colltool_policy gain, first_fit, backfill;

}  // namespace colltool::pset_policies
