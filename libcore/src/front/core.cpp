#include "front/core.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "base/installation.hpp"
#include "base/loaded_objects.h"
#include "base/mpi_library.hpp"
#include "base/notice.hpp"

namespace colltool::front {
namespace {

void* open_core(Abi abi) {
  const std::string file =
      fmt::format("{}{}/libcolltool-{}.so", install_prefix(), abi_subfolder, name_of(abi));
  void* core = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (core == nullptr) notice(fmt::format("warning: colltool is not whole; install it again: {}", dlerror()));
  return core;
}

// Looking for an MPI in vain takes long, so that waits until another library has been loaded.
bool has_mpi_by_now() {
  static std::atomic<unsigned long long> generation_without_mpi{0};
  const unsigned long long generation = loader_generation();
  if (generation == generation_without_mpi.load(std::memory_order_relaxed)) return false;
  if (has_mpi()) return true;
  generation_without_mpi.store(generation, std::memory_order_relaxed);
  return false;
}

// No lock is held meanwhile, since the loader has its own.
void* kept_core(std::atomic<void*>& kept, Abi (*abi)()) {
  if (kept.load() == nullptr) kept.store(open_core(abi()));
  return kept.load();
}

Abi default_abi() { return served_abis().front(); }

// The default core refuses an MPI that has none, and says why.
Abi abi_for_mpi() { return is_served(abi_of_mpi()) ? abi_of_mpi() : default_abi(); }

}  // namespace

void* find_in_core(const char* name, std::atomic<void*>& known) {
  static std::atomic<void*> for_mpi{nullptr}, without_mpi{nullptr};
  const bool is_final = has_mpi_by_now();
  void* core = is_final ? kept_core(for_mpi, abi_for_mpi) : kept_core(without_mpi, default_abi);
  void* function = core != nullptr ? dlsym(core, name) : nullptr;
  if (is_final) known.store(function, std::memory_order_release);
  return function;
}

void* require_from_core(const char* name, std::atomic<void*>& known) {
  void* function = find_in_core(name, known);
  if (function != nullptr) return function;
  notice(fmt::format("error: the program calls {}, which cannot work without the core", name));
  std::abort();
}

}  // namespace colltool::front
