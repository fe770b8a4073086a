/* Fortran. MPICH's mpi_f08 procedures that take no buffer, and all of Open MPI's procedures, convert their
 * arguments and then call PMPI_ names, which would pass colltool by and leave C ranks waiting.
 *
 * Those conversions (handles, logicals, statuses, MPI_STATUS_IGNORE, MPI_UNWEIGHTED, indexes) differ between
 * libraries, releases and compilers, so they stay the library's job. The preload catches only the start of
 * MPI, and points the Fortran library's imports of PMPI_X at our MPI_X. */
#include "fortran.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "functions.h"
#include "imports.h"

static bool is_profiling_import(const struct import* import) {
  return !import->is_defined_here && strncmp(import->name, "PMPI", strlen("PMPI")) == 0;
}

static bool has_profiling_import(const struct loaded_object* object, const void* unused) {
  (void)unused;
  for (struct import import = {0}; next_import(object, &import);) {
    if (is_profiling_import(&import)) return true;
  }
  return false;
}

/* Under each compiler's mangling. Open MPI has a library apart for mpi_f08, which from release 6 on calls the
 * C functions itself; MPICH spells that start with pmpir. */
static bool defines_fortran_start(const struct loaded_object* object) {
#define SPELLINGS(name, NAME) #name, #name "_", #name "__", #NAME
  static const char* const names[] = {SPELLINGS(pmpi_init, PMPI_INIT),
                                      SPELLINGS(pmpi_init_f08, PMPI_INIT_F08),
                                      SPELLINGS(pmpir_init_f08, PMPIR_INIT_F08)};
  for (size_t index = 0; index < sizeof names / sizeof *names; ++index) {
    if (segment_at(object, dlsym(object->handle, names[index])) != NULL) return true;
  }
  return false;
}

/* Not so a profiler or a program that merely needs that library, nor that of a second MPI. */
static bool is_fortran_library(const struct loaded_object* object) {
  void* mark = dlsym(object->handle, COLLTOOL_MPI_MARK);
  return defines_fortran_start(object) && (mark == NULL || mark == dlsym(mpi_scope(), COLLTOOL_MPI_MARK));
}

/* A profiler behind us gets the redirected calls, so it must see the start too. But its MPI_Init may call
 * pmpi_init_, and must not then be called again. */
static const struct function* replacement_for(const char* pmpi_name, bool has_started_in_c) {
  return find_function(is_c_start(pmpi_name) && has_started_in_c ? pmpi_name : pmpi_name + 1);
}

void redirect_fortran_bindings(const char* start) {
  static bool has_started_in_c;
  if (is_c_start(start)) has_started_in_c = true;
  for (struct loaded_object object = {0}; open_next_object(&object, has_profiling_import, NULL);) {
    if (!is_fortran_library(&object)) continue;
    int error = 0;
    for (struct import import = {0}; error == 0 && next_import(&object, &import);) {
      const struct function* function =
          is_profiling_import(&import) ? replacement_for(import.name, has_started_in_c) : NULL;
      if (function != NULL) error = redirect_import(&object, &import, function->to_mpi);
    }
    if (error != 0) {
      fprintf(stderr, "colltool: warning: calls through %s may bypass colltool: %s\n", object.image.dlpi_name,
              strerror(error));
    }
  }
}
