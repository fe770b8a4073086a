#include "pset-run/command/pset_run.hpp"

#include <cstdlib>

#include "base/installation.hpp"
#include "launcher_mpi.hpp"
#include "pset-run/command/backend.hpp"
#include "ranks/tasks.hpp"
#include "subcommand.hpp"

namespace colltool::cli {
namespace {

int be_rank_of_spawn_trial() {
  use_mpi(std::getenv(pset_run::trial_variable));
  return ranks::try_to_spawn(install_prefix() + "/bin/colltool", "pset-run", pset_run::trial_passed,
                             pset_run::trial_failed);
}

const Subcommand pset_run_command("pset-run", pset_run::summary, [](Command& command) {
  pset_run::declare(command);
  if (std::getenv(pset_run::trial_variable) != nullptr) command.action(be_rank_of_spawn_trial);
});

}  // namespace
}  // namespace colltool::cli
