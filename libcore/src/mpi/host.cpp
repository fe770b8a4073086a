#include "mpi/host.hpp"

#include <fmt/format.h>

#include <array>

#include "base/error.hpp"

namespace colltool::mpi {

Host host;

namespace {

template <typename Function>
void look_up(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(mpi_symbol(name));
}

bool bind_or_throw() {
  if (const std::string problem = why_mpi_is_not_served(); !problem.empty()) throw Error(problem);
  if (abi_of_mpi() != built_abi)
    throw Error(fmt::format("this part of colltool is for {}, and the process has {}", title_of(built_abi),
                            title_of(abi_of_mpi())));
#define COLLTOOL_HOST_FUNCTION(name) look_up(host.name, "PMPI_" #name);
#define COLLTOOL_LATER_FUNCTION(name, ...) COLLTOOL_HOST_FUNCTION(name)
  COLLTOOL_HOST_FUNCTIONS(COLLTOOL_HOST_FUNCTION)
  COLLTOOL_LATER_FUNCTIONS(COLLTOOL_LATER_FUNCTION)
#undef COLLTOOL_LATER_FUNCTION
#undef COLLTOOL_HOST_FUNCTION
#define COLLTOOL_EXTENSION(ID, Name, name) \
  if (host.Name##_init == nullptr) look_up(host.Name##_init, "PMPIX_" #Name "_init");
  COLLTOOL_COLLECTIVES(COLLTOOL_EXTENSION)
#undef COLLTOOL_EXTENSION
  return true;
}

}  // namespace

void bind_host() { [[maybe_unused]] static const bool is_bound = bind_or_throw(); }

void load_host() {
  if (!has_mpi()) load_mpi_library(default_mpi_library());
  bind_host();
}

bool has_world_model() {
  int is_initialized = 0;
  int is_finalized = 0;
  host.Initialized(&is_initialized);
  host.Finalized(&is_finalized);
  return is_initialized != 0 && is_finalized == 0 && !is_initialized_by_session;
}

void check(int code, std::string_view doing) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> text{};
  int length = 0;
  host.Error_string(code, text.data(), &length);
  throw Error(fmt::format("{} failed: {}", doing, text.data()));
}

}  // namespace colltool::mpi
