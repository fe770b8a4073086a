/* Where a call for the process's MPI goes: to the core, if that wants it. */
#pragma once

#include <stddef.h>

#include "functions.h"

/* Ends the process if it has no MPI, and nothing else defines the function. */
void* first_target_in_mpi(struct function* function);

static inline void* target_in_mpi(struct function* function) {
  void* target = __atomic_load_n(&function->mpi_target, __ATOMIC_ACQUIRE);
  return target != NULL ? target : first_target_in_mpi(function);
}

/* The definition in the global scope after ours, else the MPI library's, else that of any object; or NULL. */
void* any_definition(const char* name);
