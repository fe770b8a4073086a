#include <cstdlib>

#include "base/installation.hpp"
#include "pset-run/command/backend.hpp"
#include "pset-run/command/pset_run.hpp"

int main(int argc, char** argv) {
  using namespace colltool;
  if (const char* library = std::getenv(pset_run::trial_variable)) return pset_run::run_trial_rank(library);
  return cli::run_main("pset-run", pset_run::summary, argc, argv, [](cli::Command& command) {
    command.version([] { return std::string("pset-run (colltool) ") + version(); });
    pset_run::declare(command);
  });
}
