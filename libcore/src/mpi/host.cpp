#include "mpi/host.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace colltool::mpi {

Host host;

namespace {

#ifdef OPEN_MPI
constexpr bool built_for_open_mpi = true;
#else
constexpr bool built_for_open_mpi = false;
#endif

// A handle through which PMPI_Init is found. Python loads its MPI with local scope, where a look-up in
// the global scope would miss it.
void* find_loaded_library() {
  std::vector<std::string> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &objects);
  for (const std::string& object : objects) {
    void* handle = dlopen(object.empty() ? nullptr : object.c_str(), RTLD_NOLOAD | RTLD_LAZY);
    if (handle == nullptr) continue;
    if (dlsym(handle, "PMPI_Init") != nullptr) return handle;
    dlclose(handle);
  }
  return nullptr;
}

void fill_table() {
  if (host_symbol("PMPI_Init") == nullptr) throw Error("this process has loaded no MPI library");
  if (const bool is_open_mpi = host_symbol("ompi_mpi_comm_world") != nullptr;
      is_open_mpi != built_for_open_mpi) {
    const auto family = [](bool open_mpi) { return open_mpi ? "Open MPI" : "the MPICH family"; };
    throw Error(
        fmt::format("this colltool was built for {}, but the program uses {}; build one against that MPI",
                    family(built_for_open_mpi), family(is_open_mpi)));
  }
  // MPICH's and Intel's libmpi_abi have the same functions as their libmpi, but other handles.
  if (Dl_info place{}; dladdr(host_symbol("PMPI_Init"), &place) != 0 &&
                       std::string_view(place.dli_fname).find("libmpi_abi.so") != std::string_view::npos)
    throw Error("the program uses the standard ABI of MPI 5 (libmpi_abi); link it to its MPI's own library");
#define COLLTOOL_HOST_FUNCTION(name) \
  host.name = reinterpret_cast<decltype(host.name)>(host_symbol("PMPI_" #name));
  COLLTOOL_HOST_FUNCTIONS(COLLTOOL_HOST_FUNCTION)
  COLLTOOL_HOST_FUNCTIONS_OF_MPI_4(COLLTOOL_HOST_FUNCTION)
#undef COLLTOOL_HOST_FUNCTION
}

}  // namespace

void* host_symbol(const char* name) {
  static std::mutex mutex;
  static void* library = nullptr;
  const std::scoped_lock lock(mutex);
  if (library == nullptr) library = find_loaded_library();
  return library != nullptr ? dlsym(library, name) : nullptr;
}

void bind_host() { [[maybe_unused]] static const bool bound = (fill_table(), true); }

void load_host() {
  if (host_symbol("PMPI_Init") == nullptr &&
      dlopen(COLLTOOL_MPI_LIBRARY, RTLD_LAZY | RTLD_GLOBAL) == nullptr) {
    throw Error(fmt::format("cannot load the MPI library that colltool was built with: {}", dlerror()));
  }
  bind_host();
}

std::string host_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING + 1> text{};
  int length = 0;
  host.Get_library_version(text.data(), &length);
  std::string line = text.data();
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
