#include <colltool/api/rules.h>

#include "base/notice.hpp"
#include "mpi/errors.hpp"
#include "mpi/services.hpp"
#include "selection/describe.hpp"

namespace colltool {
namespace {

// Gives all ranks the rules that rank 0's settings ask for. Returns whether the user's file failed.
bool reload_rules(MPI_Comm comm, const Settings& settings) {
  mpi::bind_host();
  int rank = 0;
  mpi::host.Comm_rank(comm, &rank);
  int failed = 0;
  std::string gathered;
  if (rank == 0) {
    const registry::Registry& registry = registry::process_registry();
    const selection::LoadedLayers loaded = selection::load_layers(settings, registry, notice);
    failed = loaded.user_file_failed ? 1 : 0;
    gathered = selection::publish_layers(loaded.layers, settings, registry);
  }
  mpi::replace_policy(comm, gathered);
  mpi::host.Bcast(&failed, 1, MPI_INT, 0, comm);
  return failed != 0;
}

}  // namespace
}  // namespace colltool

int colltool_rules_load(MPI_Comm comm, const char* path) {
  return colltool::mpi::guarded(comm, [&] {
    colltool::Settings settings = colltool::process_settings();
    if (path != nullptr) {
      settings.set("use_dynamic_file_rules", "1");
      settings.set("dynamic_rules_filename", path);
    }
    return colltool::reload_rules(comm, settings) ? MPI_ERR_FILE : MPI_SUCCESS;
  });
}

int colltool_rules_dump(MPI_Comm comm, FILE* stream) {
  return colltool::mpi::guarded(comm, [&] {
    if (stream == nullptr)
      throw colltool::mpi::MpiError(MPI_ERR_ARG, "colltool_rules_dump needs a stream, such as stdout");
    const auto policy = colltool::mpi::policy_of(comm);
    const std::string text = describe_layers(policy->layers(), colltool::registry::process_registry());
    return std::fputs(text.c_str(), stream) >= 0 && std::fflush(stream) == 0 ? MPI_SUCCESS : MPI_ERR_IO;
  });
}

int colltool_rules_free(MPI_Comm comm) {
  return colltool::mpi::guarded(comm, [&] {
    colltool::Settings settings = colltool::process_settings();
    settings.set("use_dynamic_file_rules", "0");
    colltool::reload_rules(comm, settings);
    return MPI_SUCCESS;
  });
}
