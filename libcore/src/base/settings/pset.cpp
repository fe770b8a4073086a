#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> pset_settings() {
  using enum Setting::Kind;
  return {
      {"pset_teardown",
       integer,
       "30",
       "Seconds that pset-run gives a job to end before it kills it.",
       {},
       false},
  };
}

}  // namespace colltool
