#include "launcher_mpi.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/notice.hpp"
#include "base/text.hpp"
#include "cli/launcher.hpp"
#include "cli/matching_launcher.hpp"
#include "ranks/tasks.hpp"

namespace colltool::cli {

void use_mpi(const std::string& library) {
  if (!has_mpi()) load_mpi_library(library.empty() ? default_mpi_library() : library);
  if (const std::string problem = why_mpi_is_not_served(); !problem.empty()) throw Error(problem);
  const Abi abi = abi_of_mpi();
  if (abi == ranks::linked_abi()) return;
  std::vector<std::string> words = own_arguments();
  words.insert(words.begin(), abi == served_abis().front() ? install_prefix() + "/bin/colltool"
                                                           : fmt::format("{}{}/colltool-{}", install_prefix(),
                                                                         abi_subfolder, name_of(abi)));
  execute(words);
}

void load_mpi_of_launcher() {
  if (!is_launched() || has_mpi()) return use_mpi("");
  const std::string launcher = launcher_of_this_process();
  const std::string library = mpi_library_beside(launcher);
  if (library.empty()) {
    use_mpi("");
    if (launched_rank() != "0") return;
    notice(fmt::format(
        "cannot tell which MPI belongs to {}, so this uses colltool's default, {}; for another, name its "
        "library in LD_PRELOAD",
        launcher.empty() ? "this launcher" : printable(launcher), mpi_version()));
    return;
  }
  try {
    use_mpi(library);
  } catch (const Error& error) {
    throw Error(
        fmt::format("cannot use {}, the MPI of the launcher {}: {}; or name another library in LD_PRELOAD",
                    printable(library), printable(launcher), error.what()));
  }
}

}  // namespace colltool::cli
