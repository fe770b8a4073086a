#include "cli/matching_launcher.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <glob.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "base/mpi_library.hpp"
#include "base/text.hpp"
#include "cli/child.hpp"
#include "cli/launcher.hpp"

namespace colltool::cli {
namespace {

using Path = std::filesystem::path;

bool is_present(const Path& file) { return access(file.c_str(), F_OK) == 0; }

Path resolved(const Path& file) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(file, ignored);
}

// Lines such as "libm.so.6 => /lib/libm.so.6 (0x...)". They come from our own dynamic loader, which finds
// libraries exactly as it will for the program, and in this mode runs none of their code.
std::string list_libraries(const Path& file) {
  Dl_info loader{};
  if (dladdr(reinterpret_cast<void*>(getauxval(AT_BASE)), &loader) == 0) return "";
  // Resolved, since $ORIGIN is the folder of the file, not of a link to it.
  const ChildSpec listing{.words = {loader.dli_fname, "--list", resolved(file)}};
  return output_of(listing, std::chrono::minutes(5)).value_or("");
}

// Empty if there is none.
Path linked_mpi(const Path& file) {
  constexpr std::string_view arrow = " => ";
  for (const std::string& line : split(list_libraries(file), '\n')) {
    const size_t name_end = line.find(arrow);
    const size_t path_end = line.rfind(" (0x");
    if (name_end == std::string::npos || path_end == std::string::npos) continue;
    const size_t path_start = name_end + arrow.size();
    if (line.starts_with("libmpi.so") || line.starts_with("libmpich.so") || line.starts_with("libmpi_abi.so"))
      return resolved(line.substr(path_start, path_end - path_start));
  }
  return {};
}

// The first file below `folder` that fits the pattern, or none.
Path first_match(const Path& folder, const std::string& pattern) {
  std::string escaped;
  for (const char letter : folder.string()) escaped += letter == '/' ? "/" : std::string{'\\', letter};
  glob_t found{};
  Path file = glob((escaped + pattern).c_str(), GLOB_BRACE, nullptr, &found) == 0 ? found.gl_pathv[0] : "";
  globfree(&found);
  return file;
}

Path prefix_of(const Path& executable) { return resolved(executable.parent_path()).parent_path(); }

// Python links no MPI, but the mpi4py installed with it does.
Path mpi_of_python(const Path& prefix) {
  const Path module = first_match(prefix, "/lib*/python3*/*-packages/mpi4py/MPI.cpython*.so");
  return module.empty() ? module : linked_mpi(module);
}

// One that comes with an MPI, or the helper that it starts on each node.
bool is_mpi_launcher(const Path& file) {
  const std::string name = resolved(file).filename();
  return name.starts_with("mpiexec") || name.starts_with("mpirun") || name == "hydra_pmi_proxy" ||
         is_open_mpi_launcher(file);
}

// 0 if it is unknown.
pid_t parent_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) return static_cast<pid_t>(parse_integer(trim(line.substr(5))).value_or(0));
  }
  return 0;
}

// Where Debian has both families, plain mpiexec is a link to either.
std::string launcher_of(const Path& library) {
  const bool is_open_mpi = library.filename().string().starts_with("libmpi.so.40");
  Path prefix = library.parent_path();
  // The library is in lib, or in a folder below it such as x86_64-linux-gnu or release.
  for (int depth = 0; depth < 2; ++depth) {
    prefix = prefix.parent_path();
    for (const char* name : {is_open_mpi ? "mpiexec.openmpi" : "mpiexec.mpich", "mpiexec"}) {
      const Path file = resolved(prefix / "bin") / name;
      if (is_present(file) && is_open_mpi_launcher(file) == is_open_mpi) return file;
    }
  }
  throw Error(
      fmt::format("the program uses {}, and no mpiexec of that MPI is installed with it; name its "
                  "launcher with --launcher",
                  printable(library.string())));
}

}  // namespace

std::string linked_mpi_library(const std::string& program) { return linked_mpi(program); }

std::string executable_of(const std::string& program) {
  std::array<char, 256> start{};
  std::ifstream(program).getline(start.data(), start.size());
  if (!std::string_view(start.data()).starts_with("#!")) return program;
  std::istringstream words(start.data() + 2);
  std::string interpreter;
  words >> interpreter;
  if (!interpreter.ends_with("/env")) return interpreter;
  while (words >> interpreter &&
         (interpreter.starts_with('-') || interpreter.find('=') != std::string::npos)) {
  }
  try {
    return find_program(interpreter);
  } catch (const Error&) {
    return program;  // It may exist on the nodes alone.
  }
}

std::string loading_problem(const std::string& executable) {
  for (const std::string& line : split(list_libraries(executable), '\n')) {
    if (line.find("error while loading") != std::string::npos) return line;
  }
  return "";
}

std::string mpi_library_used_by(const std::string& program) {
  const Path executable = std::filesystem::absolute(executable_of(program));
  const Path library = linked_mpi(executable);
  const bool is_python = executable.filename().string().starts_with("python");
  return library.empty() && is_python ? mpi_of_python(prefix_of(executable)) : library;
}

std::string matching_launcher(const std::string& program) {
  Path library;
  if (!program.empty()) {
    library = mpi_library_used_by(program);
    const Path prefix = prefix_of(std::filesystem::absolute(executable_of(program)));
    // An interpreter in an environment loads that environment's MPI.
    const bool is_environment = is_present(prefix / "conda-meta") || is_present(prefix / "pyvenv.cfg");
    if (library.empty() && is_environment && is_present(prefix / "bin/mpiexec"))
      return prefix / "bin/mpiexec";
  }
  if (!library.empty() && library != resolved(default_mpi_library())) return launcher_of(library);
  try {
    return find_program(COLLTOOL_MPIEXEC);
  } catch (const Error&) {
    throw Error(
        fmt::format("the launcher that colltool was built with, {}, is missing; name one with --launcher",
                    COLLTOOL_MPIEXEC));
  }
}

std::string mpi_library_beside(const std::string& launcher) {
  if (!is_mpi_launcher(launcher)) return "";
  const Path folder = resolved(launcher).parent_path();
  const bool is_open_mpi = is_open_mpi_launcher(launcher);
  if (folder == resolved(COLLTOOL_MPIEXEC).parent_path() && is_mpi_launcher(COLLTOOL_MPIEXEC) &&
      is_open_mpi == is_open_mpi_launcher(COLLTOOL_MPIEXEC))
    return default_mpi_library();
  // Intel MPI has its library in release, and Debian in a folder such as x86_64-linux-gnu.
  for (const char* place : {"lib", "lib64", "lib/release", "lib/*-linux-gnu*"}) {
    const std::string pattern =
        fmt::format("/{}/{}", place, is_open_mpi ? "libmpi.so.40" : "libmpi{,ch}.so.12");
    if (const Path library = first_match(folder.parent_path(), pattern); !library.empty()) return library;
  }
  return "";
}

std::string launcher_of_this_process() {
  for (pid_t process = getppid(); process > 0; process = parent_of(process)) {
    std::error_code ignored;
    const Path file = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), ignored);
    if (is_mpi_launcher(file)) return file;
  }
  return "";
}

bool is_open_mpi_launcher(const std::string& file) {
  const Path real_file = resolved(file);
  const std::string name = real_file.filename();
  if (name.ends_with(".openmpi")) return true;
  for (const char* known : {"orterun", "orted", "prterun", "prte", "prted"}) {
    if (name == known) return true;
  }
  return (name == "mpirun" || name == "mpiexec") && is_present(real_file.parent_path() / "ompi_info");
}

}  // namespace colltool::cli
