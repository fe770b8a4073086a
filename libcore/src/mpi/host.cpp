#include "mpi/host.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/loaded_objects.h"
#include "base/text.hpp"

namespace colltool::mpi {

Host host;

namespace {

enum class Abi { mpich, open_mpi, standard, unknown };

#ifdef OPEN_MPI
constexpr Abi built_abi = Abi::open_mpi;
#else
constexpr Abi built_abi = Abi::mpich;
#endif

// Works before MPI_Init, and with any library: none writes more than the standard ABI allows.
std::string library_version() {
  std::string text(8192, '\0');
  int length = 0;
  reinterpret_cast<int (*)(char*, int*)>(host_symbol(COLLTOOL_MPI_MARK))(text.data(), &length);
  text.resize(std::min(text.size(), text.find('\0')));
  return text;
}

// File names prove nothing, since packagers change them.
Abi identify_abi() {
  // The other libraries of MPI 5 have this function too, and give -1.
  if (auto* abi_version = reinterpret_cast<int (*)(int*, int*)>(host_symbol("MPI_Abi_get_version"))) {
    int major = -1;
    int minor = -1;
    abi_version(&major, &minor);
    if (major >= 1) return Abi::standard;
  }
  // Second, since Open MPI's library for the standard ABI reaches this symbol too.
  if (host_symbol("ompi_mpi_comm_world") != nullptr) return Abi::open_mpi;
  const std::string version = library_version();
  const bool is_mpich = version.starts_with("MPICH") || version.starts_with("MVAPICH") ||
                        version.starts_with("Intel(R) MPI") ||
                        version.find("CRAY MPICH") != std::string::npos;
  return is_mpich ? Abi::mpich : Abi::unknown;
}

// Why this build cannot use the process's MPI library; empty if it can.
std::string host_problem() {
  if (mpi_scope() == nullptr) return "this process has loaded no MPI library";
  const Abi abi = identify_abi();
  if (abi == built_abi) return "";
  if (abi == Abi::standard)
    return "the program uses the standard ABI of MPI 5 (libmpi_abi); link it to its MPI's own library";
  if (abi == Abi::unknown) {
    return fmt::format(
        "the program's MPI, '{}', is neither Open MPI nor of the MPICH family; use one of those",
        printable(host_version()));
  }
  const auto family = [](Abi which) { return which == Abi::open_mpi ? "Open MPI" : "the MPICH family"; };
  return fmt::format("this colltool was built for {}, but the program uses {}; build one against that MPI",
                     family(built_abi), family(abi));
}

void fill_table() {
#define COLLTOOL_HOST_FUNCTION(name) \
  host.name = reinterpret_cast<decltype(host.name)>(host_symbol("PMPI_" #name));
  COLLTOOL_HOST_FUNCTIONS(COLLTOOL_HOST_FUNCTION)
  COLLTOOL_HOST_FUNCTIONS_OF_MPI_4(COLLTOOL_HOST_FUNCTION)
#undef COLLTOOL_HOST_FUNCTION
}

bool bind_or_throw() {
  if (const std::string problem = host_problem(); !problem.empty()) throw Error(problem);
  fill_table();
  return true;
}

}  // namespace

void* host_symbol(const char* name) {
  void* scope = mpi_scope();
  if (scope == nullptr) return nullptr;
  const std::string_view wanted = name;
  if (wanted != "PMPI_Init" && wanted != "PMPI_Init_thread") return dlsym(scope, name);
  // The preload has these two as well, and would load a second core into a tool.
  loaded_object library{};
  void* symbol =
      open_object_at(&library, dlsym(scope, "PMPI_Initialized")) ? dlsym(library.handle, name) : nullptr;
  close_object(&library);
  return symbol;
}

void bind_host() { [[maybe_unused]] static const bool is_bound = bind_or_throw(); }

void load_host() {
  if (mpi_scope() == nullptr && dlopen(COLLTOOL_MPI_LIBRARY, RTLD_LAZY | RTLD_GLOBAL) == nullptr) {
    throw Error(fmt::format("cannot load the MPI library that colltool was built with: {}", dlerror()));
  }
  bind_host();
}

std::string host_version() {
  std::string line = library_version();
  line.resize(std::min(line.size(), line.find_first_of(",\n")));
  std::replace(line.begin(), line.end(), '\t', ' ');
  return std::string(trim(line));
}

void check(int code, std::string_view doing) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
  int length = 0;
  host.Error_string(code, text.data(), &length);
  throw Error(fmt::format("{} failed: {}", doing, text.data()));
}

}  // namespace colltool::mpi
