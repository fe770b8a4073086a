/* For a program that links colltool and runs without the preload, once it trades a request for an
 * MPI_Request. The core then opens this library, which stands before no other, and so must redirect the calls
 * itself. */
#include <dlfcn.h>

#include "functions.h"
#include "imports.h"

static bool catch_import(const struct loaded_object* object, const struct import* import) {
  struct function* function = import->is_defined_here ? NULL : find_function(import->name);
  if (function == NULL || !is_request_call(function->name)) return true;
  void* following = dlsym(RTLD_DEFAULT, function->name);
  if (following == NULL || following == function->exported) following = dlsym(mpi_scope(), function->name);
  if (following == NULL) return true;
  __atomic_store_n(&function->following_in_mpi, following, __ATOMIC_RELAXED);
  return redirect_import(object, import, function->to_mpi) == 0;
}

/* False if some call could not be caught. */
__attribute__((visibility("default"))) bool colltool_private_catch_requests(void) {
  bool has_all = true;
  for (struct loaded_object object = {0}; open_next_object(&object, NULL, NULL);) {
    for (struct import import = {0}; next_import(&object, &import);)
      has_all &= catch_import(&object, &import);
  }
  dlerror(); /* Our failed look-ups are not the program's. */
  return has_all;
}
