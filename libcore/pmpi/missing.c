#include "missing.h"

#include <dlfcn.h>

#include "core.h"
#include "imports.h"

static struct function* weakly_bound_function(const struct import* import) {
  struct function* function =
      import->is_weak && !import->is_defined_here ? find_function(import->name) : NULL;
  return function != NULL && __atomic_load_n(import->slot, __ATOMIC_RELAXED) != NULL ? function : NULL;
}

static bool has_weak_import(const struct loaded_object* object, const void* unused) {
  (void)unused;
  for (struct import import = {0}; next_import(object, &import);) {
    if (weakly_bound_function(&import) != NULL) return true;
  }
  return false;
}

void withdraw_missing_functions(void) {
  for (struct loaded_object object = {0}; open_next_object(&object, has_weak_import, NULL);) {
    for (struct import import = {0}; next_import(&object, &import);) {
      const struct function* function = weakly_bound_function(&import);
      if (function == NULL) continue;
      const void* bound = __atomic_load_n(import.slot, __ATOMIC_RELAXED);
      if ((bound == function->exported || bound == function->to_mpi) &&
          any_definition(function->name) == NULL)
        redirect_import(&object, &import, NULL);
    }
  }
}

/* A program may probe for MPI_Session_init before any call. In a process without MPI this is one look-up. */
__attribute__((constructor)) static void withdraw_before_main(void) {
  if (dlsym(RTLD_NEXT, COLLTOOL_MPI_MARK) != NULL) withdraw_missing_functions();
  dlerror(); /* Our failed look-ups are not the program's. */
}
