#include "pset-run/command/pset_run.hpp"

#include "subcommand.hpp"

namespace colltool::cli {
namespace {

const Subcommand pset_run_command("pset-run", pset_run::summary, pset_run::declare);

}  // namespace
}  // namespace colltool::cli
