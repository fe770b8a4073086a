#include "core.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/loaded_objects.h"
#include "fortran.h"
#include "imports.h"
#include "missing.h"

#define RESOLVER "colltool_private_resolve"

/* A definition ahead of ours in the global scope may lead here again. */
static void* other_definition(void* handle, const char* name) {
  void* definition = dlsym(handle, name);
  const struct function* own = find_function(name);
  if (own == NULL) return definition;
  return definition != own->exported && definition != dlsym(RTLD_DEFAULT, name) ? definition : NULL;
}

void* any_definition(const char* name) {
  void* definition = dlsym(RTLD_NEXT, name);
  if (definition != NULL) return definition;
  /* A stub must not stand in for what the MPI lacks, but MPI's Fortran library is an object apart. */
  if (mpi_scope() != NULL && !is_fortran_start(name)) return other_definition(mpi_scope(), name);
  /* The object that has it stays open, since the definition is kept. */
  struct loaded_object object = {0};
  while (definition == NULL && open_next_object(&object, NULL, NULL))
    definition = other_definition(object.handle, name);
  return definition;
}

/* The address sanitizer wraps __cxa_throw, and its wrapper aborts unless the program started with a C++
 * library. So the core, and what was loaded for it, throw without the wrapper. */
static void let_core_throw(void* core) {
  void* throw_function = dlsym(core, "__cxa_throw");
  struct loaded_object object;
  if (throw_function == NULL || !open_object_at(&object, dlsym(core, RESOLVER))) return;
  do {
    for (struct import import = {0}; next_import(&object, &import);) {
      if (strcmp(import.name, "__cxa_throw") == 0) redirect_import(&object, &import, throw_function);
    }
  } while (open_next_object(&object, NULL, NULL));
}

/* Opened, not linked: linking it would load a C++ library before the program could choose its own. A search
 * path of ours would not do, since a sanitizer's dlopen searches the sanitizer's. */
static void* open_core(bool* is_new) {
  void* already_loaded = dlopen(COLLTOOL_CORE_SONAME, RTLD_NOW | RTLD_NOLOAD);
  if (already_loaded != NULL) return already_loaded;
  struct loaded_object preload;
  char file[PATH_MAX + sizeof "/" COLLTOOL_CORE_SONAME] = "";
  if (open_object_at(&preload, (void*)open_core) && dlinfo(preload.handle, RTLD_DI_ORIGIN, file) == 0)
    memcpy(file + strlen(file), "/" COLLTOOL_CORE_SONAME, sizeof "/" COLLTOOL_CORE_SONAME);
  close_object(&preload);
  *is_new = true;
  return dlopen(access(file, F_OK) == 0 ? file : COLLTOOL_CORE_SONAME, RTLD_NOW | RTLD_LOCAL);
}

static void* ask_core(const char* name, void* following) {
  bool is_new = false;
  void* core = open_core(&is_new);
  void* resolve = core != NULL ? dlsym(core, RESOLVER) : NULL;
  if (resolve != NULL) {
    void* target = ((void* (*)(const char*, void*))resolve)(name, following);
    /* Only now is the part for this ABI loaded. */
    if (is_new && dlsym(RTLD_DEFAULT, "__asan_init") != NULL) let_core_throw(core);
    return target;
  }
  static bool has_warned;
  if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
    fprintf(stderr, "colltool: warning: the program runs without colltool: %s\n", dlerror());
  return following;
}

/* Open MPI 4 has MPIX_Bcast_init where later libraries have MPI_Bcast_init. */
static void* definition_by_other_prefix(const char* name) {
  const char* stem = strchr(name, '_');
  char other[64];
  if (stem == NULL) return NULL;
  snprintf(other, sizeof other, "%s%s", strncmp(name, "MPIX", strlen("MPIX")) == 0 ? "MPI" : "MPIX", stem);
  return find_function(other) != NULL ? any_definition(other) : NULL;
}

/* MPI_ERR_OTHER, or in MPICH MPI_ERR_INTERN. */
static int fail(void) { return 16; }

static void* choose_target(const struct function* function) {
  const char* name = function->name;
  void* following = __atomic_load_n(&function->following_in_mpi, __ATOMIC_RELAXED);
  if (following == NULL) following = any_definition(name);
  if (following == NULL && function->substitute != NULL) return function->substitute;
  if (following == NULL && name[0] == 'M') following = definition_by_other_prefix(name);
  if (following == NULL) {
    fprintf(stderr, "colltool: error: the program calls %s, but has loaded no MPI library that has it\n",
            name);
    /* With an older MPI, the program may have probed for the function by dlsym, and can do without. */
    if (mpi_scope() == NULL) abort();
    return (void*)fail;
  }
  if (mpi_scope() == NULL) return following;
  if (is_c_start(name) || is_fortran_start(name)) {
    redirect_fortran_bindings(name);
    withdraw_missing_functions();
  }
  return is_fortran_start(name) ? following : ask_core(name, following);
}

void* first_target_in_mpi(struct function* function) {
  void* target = choose_target(function);
  __atomic_store_n(&function->mpi_target, target, __ATOMIC_RELEASE);
  dlerror(); /* Our failed look-ups are not the program's. */
  return target;
}
