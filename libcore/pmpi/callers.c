/* The preload takes a name from every object in the process, also from a serial library that has MPI stubs of
 * its own. So each object that imports the name is pointed at what it would have reached without us, or at
 * the core if that is the process's MPI.
 *
 * Once the MPI is in the global scope, all later objects would reach it, and the exported function jumps
 * there. Until then it leads here, so that we notice new objects. */
#include "callers.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "core.h"
#include "imports.h"

struct lookup {
  struct function* function;
  void* global; /* the next definition in the global scope */
  bool is_global_mpi;
  int objects_before_global; /* which were bound while there was none */
};

static int position_of(const void* address) {
  struct loaded_object object;
  const int position = open_object_at(&object, address) ? object.position : 0;
  close_object(&object);
  return position;
}

/* True of MPI's own functions, and of those of a tool that links it. */
static bool leads_to_mpi(const void* definition) {
  struct loaded_object object;
  void* mark = open_object_at(&object, definition) ? dlsym(object.handle, COLLTOOL_MPI_MARK) : NULL;
  close_object(&object);
  return mark != NULL && mark == dlsym(mpi_scope(), COLLTOOL_MPI_MARK);
}

static struct lookup begin_lookup(struct function* function) {
  struct lookup lookup = {function, dlsym(RTLD_NEXT, function->name), false, INT_MAX};
  void* global_mark = dlsym(RTLD_NEXT, COLLTOOL_MPI_MARK);
  lookup.is_global_mpi = global_mark != NULL || (lookup.global != NULL && leads_to_mpi(lookup.global));
  if (lookup.global != NULL) lookup.objects_before_global = position_of(lookup.global) - 1;
  return lookup;
}

/* The definition in the object or in one that it needs. A tool ahead of us has had its turn already. */
static void* needed_definition(const struct loaded_object* object, const struct function* function) {
  void* definition = object->position > 1 ? dlsym(object->handle, function->name) : NULL;
  return definition != NULL && position_of(definition) > position_of(function->exported) ? definition : NULL;
}

static bool is_at_position(const struct loaded_object* object, const void* position) {
  return object->position == *(const int*)position;
}

/* An object that names no library for the function relies on the one that it was loaded for, which is the
 * nearest before it. */
static void* local_definition(const struct loaded_object* object, const struct function* function) {
  void* definition = needed_definition(object, function);
  for (int position = object->position - 1; definition == NULL && position > 1; --position) {
    struct loaded_object earlier = {0};
    if (open_next_object(&earlier, is_at_position, &position))
      definition = needed_definition(&earlier, function);
    close_object(&earlier);
  }
  return definition;
}

/* As the loader would, since the user may outlast the library. */
static void keep_loaded(const void* definition) {
  struct loaded_object never_closed;
  open_object_at(&never_closed, definition);
}

/* The core is asked only at the first call for the MPI, since its answer may depend on MPI_Init. */
static void* way_to_mpi(struct function* function, void* following) {
  void* none = NULL;
  if (following != NULL && __atomic_compare_exchange_n(&function->following_in_mpi, &none, following, false,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    keep_loaded(following);
  }
  return function->to_mpi;
}

static void* global_target(const struct lookup* lookup) {
  const bool is_stub = lookup->global != NULL && !lookup->is_global_mpi;
  return is_stub ? lookup->global : way_to_mpi(lookup->function, lookup->global);
}

static bool has_own_choice(const struct loaded_object* object, const struct lookup* lookup) {
  return !lookup->is_global_mpi || object->position <= lookup->objects_before_global;
}

static void* target_for(const struct loaded_object* object, const struct lookup* lookup) {
  struct function* function = lookup->function;
  const bool is_needed_locally = lookup->global == NULL && function->substitute == NULL;
  void* local = is_needed_locally ? local_definition(object, function) : needed_definition(object, function);
  if (local != NULL && position_of(local) <= lookup->objects_before_global)
    return leads_to_mpi(local) ? way_to_mpi(function, local) : local;
  if (lookup->global != NULL && local != lookup->global) keep_loaded(lookup->global);
  return global_target(lookup);
}

static bool is_importer(const struct loaded_object* object, const void* data) {
  const struct lookup* lookup = data;
  if (!has_own_choice(object, lookup)) return false;
  for (struct import import = {0}; next_import(object, &import);) {
    if (strcmp(import.name, lookup->function->name) == 0) return true;
  }
  return false;
}

/* The function of ours that the slot leads to, or NULL. */
static struct function* bound_function(const struct import* import) {
  struct function* function = find_function(import->name);
  return function != NULL && __atomic_load_n(import->slot, __ATOMIC_RELAXED) == function->exported ? function
                                                                                                   : NULL;
}

static bool is_bound_to(const struct loaded_object* object, const struct function* function) {
  for (struct import import = {0}; next_import(object, &import);) {
    if (bound_function(&import) == function) return true;
  }
  return false;
}

static bool is_bound_to_any(const struct loaded_object* object, const void* lookup) {
  for (struct import import = {0}; has_own_choice(object, lookup) && next_import(object, &import);) {
    if (bound_function(&import) != NULL) return true;
  }
  return false;
}

/* All names at once, so that few objects are left that could have made a tail call, and before Open MPI's
 * start moves it to the global scope. A slot that is not bound yet, or cannot be written, leads here again.
 */
static void redirect_bound_imports(const struct lookup* current) {
  for (struct loaded_object object = {0}; open_next_object(&object, is_bound_to_any, current);) {
    for (struct import import = {0}; next_import(&object, &import);) {
      struct function* function = bound_function(&import);
      if (function == NULL) continue;
      const struct lookup lookup = begin_lookup(function);
      redirect_import(&object, &import, target_for(&object, &lookup));
    }
  }
}

struct importers {
  void* callers_target; /* NULL if the return address lies in none of them */
  void* latest_target;  /* of those that were bound to us */
  bool has_stubs;
};

static struct importers survey_importers(const struct lookup* lookup, const void* return_address) {
  struct importers importers = {0};
  for (struct loaded_object object = {0}; open_next_object(&object, is_importer, lookup);) {
    void* target = target_for(&object, lookup);
    if (segment_at(&object, return_address) != NULL) importers.callers_target = target;
    if (is_bound_to(&object, lookup->function)) importers.latest_target = target;
    if (target != lookup->function->to_mpi) importers.has_stubs = true;
  }
  return importers;
}

/* The object to return to does not import the function, so either an importer made a tail call, or the caller
 * has the function from dlsym. */
static void* target_for_other_caller(const struct lookup* lookup, const struct importers* importers,
                                     const void* return_address) {
  struct loaded_object caller;
  if (!open_object_at(&caller, return_address))
    return importers->latest_target != NULL ? importers->latest_target : global_target(lookup);
  void* target = importers->latest_target;
  if (!has_own_choice(&caller, lookup)) target = global_target(lookup);
  if (target == NULL) target = target_for(&caller, lookup);
  close_object(&caller);
  return target;
}

void* target_for_caller(struct function* function, const void* return_address) {
  const unsigned long long generation = loader_generation();
  if (__atomic_load_n(&function->generation_without_stubs, __ATOMIC_ACQUIRE) == generation)
    return function->to_mpi;
  const struct lookup lookup = begin_lookup(function);
  const struct importers importers = survey_importers(&lookup, return_address);
  void* target = importers.callers_target;
  if (target == NULL) target = target_for_other_caller(&lookup, &importers, return_address);
  if (!lookup.is_global_mpi || importers.has_stubs) redirect_bound_imports(&lookup);
  if (target == function->to_mpi && !importers.has_stubs)
    __atomic_store_n(&function->generation_without_stubs, generation, __ATOMIC_RELEASE);
  const bool is_settled = lookup.is_global_mpi && (lookup.global != NULL || function->substitute != NULL);
  if (target == function->to_mpi && is_settled)
    __atomic_store_n(&function->route, target_in_mpi(function), __ATOMIC_RELEASE);
  dlerror(); /* Our failed look-ups are not the program's. */
  return target;
}
