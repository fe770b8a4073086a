#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> topology_settings() { return {}; }

}  // namespace colltool
