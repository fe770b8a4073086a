#include "base/installation.hpp"
#include "subcommand.hpp"

int main(int argc, char** argv) {
  using namespace colltool::cli;
  return run_main("colltool", "Faster, visible and controllable MPI collectives.", argc, argv,
                  [](Command& root) {
                    root.version([] { return std::string("colltool ") + colltool::version(); });
                    root.examples({"colltool run -n 2 --report -- ./app", "colltool nbc-bench -n 2"});
                    for (const auto& [name, subcommand] : Subcommand::all()) {
                      Command command = root.subcommand(name, subcommand->summary);
                      subcommand->declare(command);
                    }
                  });
}
