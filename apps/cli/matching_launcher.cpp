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

// The program itself, or the interpreter that its "#!" line names.
Path executable_of(const std::string& program) {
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

// Python links no MPI, but the mpi4py installed with it does.
Path mpi_of_python(const Path& prefix) {
  std::string pattern;
  for (const char letter : prefix.string()) pattern += letter == '/' ? "/" : std::string{'\\', letter};
  pattern += "/lib*/python3*/*-packages/mpi4py/MPI.cpython*.so";
  glob_t found{};
  Path library = glob(pattern.c_str(), 0, nullptr, &found) == 0 ? linked_mpi(found.gl_pathv[0]) : Path();
  globfree(&found);
  return library;
}

// Where Debian has both families, plain mpiexec is a link to either.
std::string launcher_of(const Path& library) {
  const bool is_open_mpi = library.filename().string().starts_with("libmpi.so.40");
  Path prefix = library.parent_path();
  // The library is in lib, or in a folder below it such as x86_64-linux-gnu or release.
  for (int depth = 0; depth < 2; ++depth) {
    prefix = prefix.parent_path();
    for (const char* name : {is_open_mpi ? "mpiexec.openmpi" : "mpiexec.mpich", "mpiexec"}) {
      const Path file = prefix / "bin" / name;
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

std::string matching_launcher(const std::string& program) {
  Path library;
  if (!program.empty()) {
    const Path executable = std::filesystem::absolute(executable_of(program));
    library = linked_mpi(executable);
    const Path prefix = resolved(executable.parent_path()).parent_path();
    if (library.empty() && executable.filename().string().starts_with("python"))
      library = mpi_of_python(prefix);
    // An interpreter in an environment loads that environment's MPI.
    const bool is_environment = is_present(prefix / "conda-meta") || is_present(prefix / "pyvenv.cfg");
    if (library.empty() && is_environment && is_present(prefix / "bin/mpiexec"))
      return prefix / "bin/mpiexec";
  }
  if (!library.empty() && library != resolved(COLLTOOL_MPI_LIBRARY)) return launcher_of(library);
  try {
    return find_program(COLLTOOL_MPIEXEC);
  } catch (const Error&) {
    throw Error(
        fmt::format("the launcher that colltool was built with, {}, is missing; name one with --launcher",
                    COLLTOOL_MPIEXEC));
  }
}

bool is_open_mpi_launcher(const std::string& file) {
  const Path real_file = resolved(file);
  const std::string name = real_file.filename();
  if (name == "orterun" || name == "prterun" || name.ends_with(".openmpi")) return true;
  return (name == "mpirun" || name == "mpiexec") && is_present(real_file.parent_path() / "ompi_info");
}

}  // namespace colltool::cli
