#include "launcher_mpi.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "cli/launcher.hpp"
#include "cli/matching_launcher.hpp"
#include "mpi/host.hpp"

namespace colltool::cli {

void load_mpi_of_launcher() {
  if (!is_launched() || dlsym(RTLD_DEFAULT, "PMPI_Init") != nullptr) {
    mpi::load_host();
    return;
  }
  const std::string launcher = launcher_of_this_process();
  const std::string library = mpi_library_beside(launcher);
  if (library.empty()) {
    mpi::load_host();
    if (launched_rank() != "0") return;
    notice(fmt::format(
        "cannot tell which MPI belongs to {}, so this uses the one that colltool was built with, {}; "
        "for another, name its library in LD_PRELOAD",
        launcher.empty() ? "this launcher" : printable(launcher), mpi::host_version()));
    return;
  }
  try {
    if (dlopen(library.c_str(), RTLD_LAZY | RTLD_GLOBAL) == nullptr)
      throw Error(fmt::format("{}; name a working library of that MPI in LD_PRELOAD", dlerror()));
    mpi::load_host();
  } catch (const Error& error) {
    throw Error(fmt::format("cannot use {}, the MPI of the launcher {}: {}", printable(library),
                            printable(launcher), error.what()));
  }
}

}  // namespace colltool::cli
