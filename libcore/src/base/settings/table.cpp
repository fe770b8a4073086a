#include "base/settings/areas.hpp"

namespace colltool {

const std::vector<Setting>& settings_table() {
  static const std::vector<Setting>& table = *[] {
    auto* all = new std::vector<Setting>;  // Outlives exit handlers.
    for (auto area : {runtime_settings, rules_settings, topology_settings, pset_settings}) {
      for (Setting& setting : area()) all->push_back(std::move(setting));
    }
    return all;
  }();
  return table;
}

}  // namespace colltool
