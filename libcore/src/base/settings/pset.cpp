#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> pset_settings() {
  using enum Setting::Kind;
  return {
      {"pset_return", flag, "1", "Let a process that has left a pool's job return to it.", {}, false},
      {"pset_spawned", flag, "0", "Set by pset-run in the processes that a job spawns.", {}, false},
      {"pset_teardown",
       integer,
       "30",
       "Seconds that pset-run gives a job to end before it kills it.",
       {},
       false},
  };
}

}  // namespace colltool
