#pragma once

#include "base/settings.hpp"

namespace colltool {

// The parts of the settings table.
std::vector<Setting> runtime_settings();
std::vector<Setting> rules_settings();
std::vector<Setting> topology_settings();
std::vector<Setting> pset_settings();

}  // namespace colltool
