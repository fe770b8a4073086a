#include "core.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/loaded_objects.h"
#include "fortran.h"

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

/* Opened, not linked: linking it would load a C++ library before the program could choose its own. A search
 * path of ours would not do, since a sanitizer's dlopen searches the sanitizer's. */
static void* open_core(void) {
  void* linked_by_program = dlopen(COLLTOOL_CORE_SONAME, RTLD_NOW | RTLD_NOLOAD);
  if (linked_by_program != NULL) return linked_by_program;
  struct loaded_object preload;
  char file[PATH_MAX + sizeof "/" COLLTOOL_CORE_SONAME] = "";
  if (open_object_at(&preload, (void*)open_core) && dlinfo(preload.handle, RTLD_DI_ORIGIN, file) == 0)
    memcpy(file + strlen(file), "/" COLLTOOL_CORE_SONAME, sizeof "/" COLLTOOL_CORE_SONAME);
  close_object(&preload);
  return dlopen(access(file, F_OK) == 0 ? file : COLLTOOL_CORE_SONAME, RTLD_NOW | RTLD_LOCAL);
}

static void* ask_core(const char* name, void* following) {
  void* core = open_core();
  void* resolve = core != NULL ? dlsym(core, "colltool_private_resolve") : NULL;
  if (resolve != NULL) return ((void* (*)(const char*, void*))resolve)(name, following);
  static bool has_warned;
  if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
    fprintf(stderr, "colltool: warning: the program runs without colltool: %s\n", dlerror());
  return following;
}

static void* choose_target(const struct function* function) {
  void* following = __atomic_load_n(&function->following_in_mpi, __ATOMIC_RELAXED);
  if (following == NULL) following = any_definition(function->name);
  if (following == NULL && function->substitute != NULL) return function->substitute;
  if (following == NULL) {
    fprintf(stderr, "colltool: error: the program calls %s, but has loaded no MPI library that has it\n",
            function->name);
    abort();
  }
  if (mpi_scope() == NULL) return following;
  if (is_c_start(function->name) || is_fortran_start(function->name))
    redirect_fortran_bindings(function->name);
  return is_fortran_start(function->name) ? following : ask_core(function->name, following);
}

void* first_target_in_mpi(struct function* function) {
  void* target = choose_target(function);
  __atomic_store_n(&function->mpi_target, target, __ATOMIC_RELEASE);
  dlerror(); /* Our failed look-ups are not the program's. */
  return target;
}
