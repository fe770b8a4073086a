/* The search of this process's loaded objects. It is C, since the preload and the core both compile it. */
#pragma once

#include <link.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct loaded_object {
  int position; /* in the order of loading, from 1 for the program */
  struct dl_phdr_info image;
  void* handle; /* keeps it loaded; dlsym searches the object and those that it needs */
};

/* It runs under the loader's lock, and so must not call the loader. */
typedef bool object_filter(const struct loaded_object* object, const void* data);

/* Closes `object`, which starts zeroed, and opens the next one that passes the filter, if one is given.
 * After the last it returns false. A loop that ends early calls close_object. */
bool open_next_object(struct loaded_object* object, object_filter* filter, const void* data);

/* Opens the object that has `address` in one of its segments. */
bool open_object_at(struct loaded_object* object, const void* address);

void close_object(struct loaded_object* object);

/* The loaded segment that has `address`, or NULL. */
const ElfW(Phdr) * segment_at(const struct loaded_object* object, const void* address);

/* Changes whenever an object is loaded or unloaded, and is never 0. */
unsigned long long loader_generation(void);

/* An MPI library is known by this function. Serial stubs lack it, and the preload does not export it. */
#define COLLTOOL_MPI_MARK "PMPI_Get_library_version"

/* The preload is known by this function, the only one of its own that it exports. */
#define COLLTOOL_PRELOAD_MARK "colltool_private_catch_requests"

/* A lasting handle for the symbols of the process's MPI library, or NULL while there is none. It is that of
 * the global scope if the library is there; an interpreter may have loaded it with local scope instead. */
void* mpi_scope(void);

#ifdef __cplusplus
}
#endif
