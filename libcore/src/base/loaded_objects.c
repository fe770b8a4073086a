#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "base/loaded_objects.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>

struct search {
  struct loaded_object* object;
  object_filter* filter;
  const void* data;
  int position;
  char name[PATH_MAX]; /* a copy, since another thread may unload the object before we have opened it */
};

static int take_if_wanted(struct dl_phdr_info* image, size_t size, void* data) {
  (void)size;
  struct search* search = data;
  if (++search->position <= search->object->position) return 0;
  *search->object = (struct loaded_object){.position = search->position, .image = *image};
  if (search->filter != NULL && !search->filter(search->object, search->data)) return 0;
  snprintf(search->name, sizeof search->name, "%s", image->dlpi_name);
  return 1;
}

bool open_next_object(struct loaded_object* object, object_filter* filter, const void* data) {
  close_object(object);
  while (object->handle == NULL) {
    struct search search = {.object = object, .filter = filter, .data = data};
    if (dl_iterate_phdr(take_if_wanted, &search) == 0) return false;
    object->handle = dlopen(object->position == 1 ? NULL : search.name, RTLD_NOLOAD | RTLD_LAZY);
  }
  return true;
}

void close_object(struct loaded_object* object) {
  if (object->handle != NULL) dlclose(object->handle);
  object->handle = NULL;
}

const ElfW(Phdr) * segment_at(const struct loaded_object* object, const void* address) {
  const uintptr_t offset = (uintptr_t)address - object->image.dlpi_addr;
  for (int index = 0; index < object->image.dlpi_phnum; ++index) {
    const ElfW(Phdr)* segment = &object->image.dlpi_phdr[index];
    if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) return segment;
  }
  return NULL;
}

static bool has_address(const struct loaded_object* object, const void* address) {
  return segment_at(object, address) != NULL;
}

bool open_object_at(struct loaded_object* object, const void* address) {
  *object = (struct loaded_object){0};
  return open_next_object(object, has_address, address);
}

static int read_generation(struct dl_phdr_info* image, size_t size, void* generation) {
  (void)size;
  *(unsigned long long*)generation = image->dlpi_adds + image->dlpi_subs;
  return 1;
}

unsigned long long loader_generation(void) {
  unsigned long long generation = 0;
  dl_iterate_phdr(read_generation, &generation);
  return generation;
}

void* mpi_scope(void) {
  static void* known;
  void* scope = __atomic_load_n(&known, __ATOMIC_ACQUIRE);
  if (scope != NULL) return scope;
  struct loaded_object user = {0}, library;
  void* mark = NULL;
  while (mark == NULL && open_next_object(&user, NULL, NULL)) mark = dlsym(user.handle, COLLTOOL_MPI_MARK);
  /* The library stays open in any case, since its functions are kept. */
  if (mark == NULL || !open_object_at(&library, mark)) return NULL;
  /* Open MPI's predefined objects are copied into the program, and only the global scope has the copies. */
  scope = user.position == 1 ? user.handle : library.handle;
  if (user.position != 1) close_object(&user);
  __atomic_store_n(&known, scope, __ATOMIC_RELEASE);
  return scope;
}
