#include "base/settings/areas.hpp"

namespace colltool {

std::vector<Setting> pset_settings() {
  using enum Setting::Kind;
  return {
      {"pset_scope",
       text,
       "",
       "pset-run status and resize see only the jobs started with this value.",
       {},
       false},
      {"pset_teardown",
       integer,
       "30",
       "Seconds that pset-run gives a job to end before it kills it.",
       {},
       false},
  };
}

}  // namespace colltool
