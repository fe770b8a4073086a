#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> pset_settings() { return {}; }

}  // namespace colltool
