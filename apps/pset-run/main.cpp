#include "base/installation.hpp"
#include "pset-run/command/pset_run.hpp"

int main(int argc, char** argv) {
  using namespace colltool;
  return cli::run_main("pset-run", pset_run::summary, argc, argv, [](cli::Command& command) {
    command.version([] { return std::string("pset-run (colltool) ") + version(); });
    pset_run::declare(command);
  });
}
