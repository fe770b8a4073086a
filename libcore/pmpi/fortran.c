/* Fortran. MPICH's mpi_f08 procedures that take no buffer, and all of Open MPI's procedures, convert their
 * arguments and then call PMPI_ names, which would pass colltool by and leave C ranks waiting.
 *
 * Those conversions (handles, logicals, statuses, MPI_STATUS_IGNORE, MPI_UNWEIGHTED, indexes) differ between
 * libraries, releases and compilers, so they stay the library's job. The wrappers here catch only the start
 * of MPI, and point the Fortran library's imports of PMPI_X at our MPI_X. */
#define _GNU_SOURCE
#include "fortran.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct search {
  int index; /* counts down to the object wanted */
  struct dl_phdr_info object;
};

static int take_object(struct dl_phdr_info* object, size_t size, void* data) {
  (void)size;
  struct search* search = data;
  search->object = *object;
  return search->index-- == 0;
}

/* One at a time, since the loader must not be called from within its own iteration. */
static int loaded_object(int index, struct dl_phdr_info* object) {
  struct search search = {.index = index};
  const int is_found = dl_iterate_phdr(take_object, &search);
  *object = search.object;
  return is_found;
}

static void* open_this_preload(void) {
  Dl_info self;
  return dladdr((void*)open_this_preload, &self) ? dlopen(self.dli_fname, RTLD_NOLOAD | RTLD_LAZY) : NULL;
}

/* The function of this name in the object itself, not in one that it needs; or NULL. */
static void* defined_in(const struct dl_phdr_info* object, const char* name) {
  void* handle = object->dlpi_name[0] != '\0' ? dlopen(object->dlpi_name, RTLD_NOLOAD | RTLD_LAZY) : NULL;
  if (handle == NULL) return NULL;
  void* function = dlsym(handle, name);
  dlclose(handle);
  Dl_info place;
  return function != NULL && dladdr(function, &place) && strcmp(place.dli_fname, object->dlpi_name) == 0
             ? function
             : NULL;
}

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info* object, uint32_t type) {
  for (int index = 0; index < object->dlpi_phnum; ++index) {
    if (object->dlpi_phdr[index].p_type == type) return &object->dlpi_phdr[index];
  }
  return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info* object, int tag) {
  const ElfW(Dyn)* entry = (const void*)(object->dlpi_addr + find_segment(object, PT_DYNAMIC)->p_vaddr);
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
  return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* Most loaders have added the object's base to these addresses, but not all. */
static const void* dynamic_table(const struct dl_phdr_info* object, int tag) {
  const uintptr_t address = dynamic_value(object, tag);
  return (const void*)(address < object->dlpi_addr ? address + object->dlpi_addr : address);
}

/* What the program would have called. RTLD_NEXT misses a library that an interpreter loaded for itself. */
static void* following_function(const char* name) {
  void* function = dlsym(RTLD_NEXT, name);
  void* own = dlsym(open_this_preload(), name);
  struct dl_phdr_info object;
  for (int index = 0; function == NULL && loaded_object(index, &object); ++index) {
    void* found = defined_in(&object, name);
    if (found != own) function = found;
  }
  if (function != NULL) return function;
  fprintf(stderr, "colltool: error: the program calls %s, but has loaded no library that has it\n", name);
  abort();
}

static int has_started_in_c;

/* A profiler's MPI_Init may call pmpi_init_, and must not then be called again. */
static void* start_function(const char* pmpi_name) {
  return has_started_in_c ? following_function(pmpi_name) : dlsym(open_this_preload(), pmpi_name + 1);
}

static int init_once(int* argc, char*** argv) {
  return ((__typeof__(&init_once))start_function("PMPI_Init"))(argc, argv);
}

static int init_thread_once(int* argc, char*** argv, int required, int* provided) {
  return ((__typeof__(&init_thread_once))start_function("PMPI_Init_thread"))(argc, argv, required, provided);
}

static void* replacement_for(const char* pmpi_name, void* preload) {
  if (strcmp(pmpi_name, "PMPI_Init") == 0) return (void*)init_once;
  if (strcmp(pmpi_name, "PMPI_Init_thread") == 0) return (void*)init_thread_once;
  return dlsym(preload, pmpi_name + 1);
}

static void redirect_imports(const struct dl_phdr_info* object, int table_tag, int size_tag, void* preload) {
  const Elf64_Rela* imports = dynamic_table(object, table_tag);
  const Elf64_Sym* symbols = dynamic_table(object, DT_SYMTAB);
  const char* names = dynamic_table(object, DT_STRTAB);
  const size_t count = dynamic_value(object, size_tag) / sizeof *imports;
  for (size_t index = 0; index < count; ++index) {
    const Elf64_Sym* symbol = &symbols[ELF64_R_SYM(imports[index].r_info)];
    const char* name = names + symbol->st_name;
    if (symbol->st_shndx != SHN_UNDEF || strncmp(name, "PMPI_", strlen("PMPI_")) != 0) continue;
    void* wrapper = replacement_for(name, preload);
    if (wrapper != NULL) *(void**)(object->dlpi_addr + imports[index].r_offset) = wrapper;
  }
}

/* For the whole pages that the loader made read-only after it had filled in the imports. */
static int protect_imports(const struct dl_phdr_info* object, int protection) {
  const ElfW(Phdr)* segment = find_segment(object, PT_GNU_RELRO);
  if (segment == NULL) return 0;
  const uintptr_t page = sysconf(_SC_PAGESIZE), start = object->dlpi_addr + segment->p_vaddr;
  const uintptr_t first = start / page * page, end = (start + segment->p_memsz) / page * page;
  return mprotect((void*)first, end - first, protection);
}

static void redirect_fortran_bindings(void) {
  _Static_assert(sizeof(void*) == sizeof(Elf64_Addr), "colltool is for 64-bit systems");
  static int has_run;
  if (__atomic_exchange_n(&has_run, 1, __ATOMIC_RELAXED)) return;
  void* preload = open_this_preload();
  struct dl_phdr_info object;
  for (int index = 0; preload != NULL && loaded_object(index, &object); ++index) {
    if (defined_in(&object, "pmpi_init_") == NULL) continue;
    if (protect_imports(&object, PROT_READ | PROT_WRITE) != 0) {
      fprintf(stderr, "colltool: warning: calls through %s may bypass colltool: %s\n", object.dlpi_name,
              strerror(errno));
      continue;
    }
    redirect_imports(&object, DT_JMPREL, DT_PLTRELSZ, preload);
    redirect_imports(&object, DT_RELA, DT_RELASZ, preload);
    protect_imports(&object, PROT_READ);
  }
  dlerror(); /* Our failed look-ups are not the program's. */
}

void note_start_in_c(void) {
  has_started_in_c = 1;
  redirect_fortran_bindings();
}

#define WRAP_START(name, parameters, arguments)                 \
  __attribute__((visibility("default"))) void name parameters { \
    redirect_fortran_bindings();                                \
    ((void(*) parameters)following_function(#name)) arguments;  \
  }

WRAP_START(mpi_init_, (void* error), (error))
WRAP_START(mpi_init_f08_, (void* error), (error))
WRAP_START(mpi_init_thread_, (void* required, void* provided, void* error), (required, provided, error))
WRAP_START(mpi_init_thread_f08_, (void* required, void* provided, void* error), (required, provided, error))
