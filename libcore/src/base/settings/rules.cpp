#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> rules_settings() { return {}; }

}  // namespace colltool
