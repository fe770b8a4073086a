#include "mpi/abilities.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

namespace colltool::mpi {
namespace {

bool is_fault_tolerant() {
  const auto* in_open_mpi = static_cast<const bool*>(mpi_symbol("ompi_ftmpi_enabled"));
  return (in_open_mpi != nullptr && *in_open_mpi) ||
         std::ranges::any_of(std::array{"MPIR_CVAR_ENABLE_FT", "MPIR_PARAM_ENABLE_FT", "MPICH_ENABLE_FT"},
                             is_switched_on);
}

}  // namespace

team::Abilities own_abilities(bool is_thread_multiple) {
  return {.threads_may_message = is_thread_multiple,
          .sees_completions = is_preloaded(),
          .no_fault_tolerance = !is_fault_tolerant(),
          .uses_only_mpi = is_preloaded() && dlsym(RTLD_DEFAULT, "colltool_version") == nullptr};
}

bool create_group_copies_attributes(MPI_Comm self) {
  const auto note_copy = [](MPI_Comm, int, void* was_called, void*, void*, int* flag) {
    *static_cast<bool*>(was_called) = true;
    *flag = 0;
    return MPI_SUCCESS;
  };
  const auto keep = [](MPI_Comm, int, void*, void*) { return MPI_SUCCESS; };
  bool copies = false;
  int keyval = 0;
  MPI_Group group{};
  MPI_Comm made = MPI_COMM_NULL;
  host.Comm_create_keyval(note_copy, keep, &keyval, &copies);
  host.Comm_set_attr(self, keyval, nullptr);
  host.Comm_group(self, &group);
  if (host.Comm_create_group(self, group, 0, &made) == MPI_SUCCESS) host.Comm_free(&made);
  host.Group_free(&group);
  host.Comm_delete_attr(self, keyval);
  host.Comm_free_keyval(&keyval);
  return copies;
}

std::string why_no_progress_thread() {
#ifndef COLLTOOL_SANITIZED
  // It would see the thread's copies, but not the atomics that order them.
  if (dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr) return "ThreadSanitizer would take its work for races";
#endif
  return "";
}

}  // namespace colltool::mpi
