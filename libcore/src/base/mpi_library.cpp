#include "base/mpi_library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/loaded_objects.h"
#include "base/text.hpp"

namespace colltool {
namespace {

// No library writes more than the standard ABI allows.
std::string whole_version_text() {
  std::string text(8192, '\0');
  int length = 0;
  reinterpret_cast<int (*)(char*, int*)>(mpi_symbol(COLLTOOL_MPI_MARK))(text.data(), &length);
  text.resize(std::min(text.size(), text.find('\0')));
  return text;
}

bool lies_in_preload(const void* address) {
  static const loaded_object preload = [] {
    loaded_object object{};
    const void* mark = dlsym(RTLD_DEFAULT, COLLTOOL_PRELOAD_MARK);
    return mark != nullptr && open_object_at(&object, mark) ? object : loaded_object{};
  }();
  return segment_at(&preload, address) != nullptr;
}

}  // namespace

const char* name_of(Abi abi) {
  return std::array{"mpich", "openmpi", "standard", "unknown"}[static_cast<int>(abi)];
}

const char* title_of(Abi abi) {
  return std::array{"the MPICH family", "Open MPI", "the standard ABI of MPI 5",
                    "an unknown ABI"}[static_cast<int>(abi)];
}

const std::vector<Abi>& served_abis() {
  static const std::vector<Abi> served = [] {
    std::vector<Abi> list;
    for (const std::string& name : split(COLLTOOL_ABIS, ' ')) {
      for (Abi abi : {Abi::mpich, Abi::open_mpi, Abi::standard}) {
        if (name == name_of(abi)) list.push_back(abi);
      }
    }
    return list;
  }();
  return served;
}

bool is_served(Abi abi) { return std::ranges::count(served_abis(), abi) != 0; }

const char* default_mpi_library() { return COLLTOOL_MPI_LIBRARY; }

bool is_preloaded() { return lies_in_preload(dlsym(RTLD_DEFAULT, "PMPI_Wait")); }

bool has_mpi() { return mpi_scope() != nullptr; }

void* mpi_symbol(const char* name) {
  void* scope = mpi_scope();
  if (scope == nullptr) return nullptr;
  void* first = dlsym(scope, name);
  // The first release's preload has no mark, and of the PMPI_ names only those that start MPI.
  if (!lies_in_preload(first) && !std::string_view(name).starts_with("PMPI_Init")) return first;
  // The preload's would lead back to us, or load a second core into a tool.
  loaded_object library{};
  void* symbol =
      open_object_at(&library, dlsym(scope, "PMPI_Initialized")) ? dlsym(library.handle, name) : nullptr;
  close_object(&library);
  return symbol;
}

// File names prove nothing, since packagers change them.
Abi abi_of_mpi() {
  // The other libraries of MPI 5 have this function too, and give -1.
  if (auto* abi_version = reinterpret_cast<int (*)(int*, int*)>(mpi_symbol("MPI_Abi_get_version"))) {
    int major = -1;
    int minor = -1;
    abi_version(&major, &minor);
    if (major >= 1) return major == 1 ? Abi::standard : Abi::unknown;
  }
  // Second, since Open MPI's library for the standard ABI reaches this symbol too.
  if (mpi_symbol("ompi_mpi_comm_world") != nullptr) return Abi::open_mpi;
  const std::string version = whole_version_text();
  const bool is_mpich = version.starts_with("MPICH") || version.starts_with("MVAPICH") ||
                        version.starts_with("Intel(R) MPI") ||
                        version.find("CRAY MPICH") != std::string::npos;
  return is_mpich ? Abi::mpich : Abi::unknown;
}

std::string mpi_version() {
  std::string line = whole_version_text();
  line.resize(std::min(line.size(), line.find_first_of(",\n")));
  std::replace(line.begin(), line.end(), '\t', ' ');
  return std::string(trim(line));
}

std::string why_mpi_is_not_served() {
  if (!has_mpi()) return "this process has loaded no MPI library";
  const Abi abi = abi_of_mpi();
  if (is_served(abi)) return "";
  if (abi == Abi::unknown) {
    return fmt::format(
        "the program's MPI, '{}', is not Open MPI, of the MPICH family or of the standard ABI; use one of "
        "those",
        printable(mpi_version()));
  }
  return fmt::format(
      "the program uses {}, for which this colltool was not built; build it with that MPI's {} in "
      "-DCOLLTOOL_MPI_COMPILERS",
      title_of(abi), abi == Abi::standard ? "mpicc_abi" : "mpicc");
}

bool is_switched_on(const char* variable) {
  const char* given = std::getenv(variable);
  const std::string value = to_lower(given != nullptr ? given : "");
  return !value.empty() && value != "0" && value != "false" && value != "no" && value != "off";
}

void load_mpi_library(const std::string& file) {
  if (dlopen(file.c_str(), RTLD_LAZY | RTLD_GLOBAL) == nullptr)
    throw Error(fmt::format("cannot load the MPI library: {}", printable(dlerror())));
}

}  // namespace colltool
