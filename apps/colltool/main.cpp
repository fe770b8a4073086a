#include <hwloc.h>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/mpi_library.hpp"
#include "subcommand.hpp"

namespace {

// The version of the library in use, which only a topology records.
std::string hwloc_library_version() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return "unknown";
  const bool is_loaded =
      hwloc_topology_set_synthetic(topology, "pu:1") == 0 && hwloc_topology_load(topology) == 0;
  const char* found =
      is_loaded ? hwloc_obj_get_info_by_name(hwloc_get_root_obj(topology), "hwlocVersion") : nullptr;
  std::string text = found != nullptr ? found : "built with " HWLOC_VERSION;
  hwloc_topology_destroy(topology);
  return text;
}

std::string mpi_library_version() {
  try {
    if (!colltool::has_mpi()) colltool::load_mpi_library(colltool::default_mpi_library());
    return colltool::mpi_version();
  } catch (const colltool::Error& error) {
    return error.what();
  }
}

std::string all_versions() {
  std::string text = std::string("colltool ") + colltool::version() + "\nMPI: " + mpi_library_version() +
                     "\nhwloc: " + hwloc_library_version();
  for (const colltool::Abi abi : colltool::served_abis()) text += std::string("\nserves: ") + title_of(abi);
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace colltool::cli;
  return run_main("colltool", "Faster, visible and controllable MPI collectives.", argc, argv,
                  [](Command& root) {
                    root.version(all_versions);
                    root.examples({"colltool run -n 2 --report -- ./app", "colltool nbc-bench -n 2"});
                    for (const auto& [name, subcommand] : Subcommand::all()) {
                      Command command = root.subcommand(name, subcommand->summary);
                      subcommand->declare(command);
                    }
                  });
}
