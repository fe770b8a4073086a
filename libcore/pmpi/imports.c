#include "imports.h"

#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(sizeof(void*) == sizeof(Elf64_Addr), "colltool is for 64-bit systems");

static const Elf64_Phdr* segment_of_type(const struct loaded_object* object, uint32_t type) {
  for (int index = 0; index < object->image.dlpi_phnum; ++index) {
    if (object->image.dlpi_phdr[index].p_type == type) return &object->image.dlpi_phdr[index];
  }
  return NULL;
}

/* Most loaders have added the object's base to the addresses in its dynamic section, but not all. */
static const void* table_at(const struct loaded_object* object, uintptr_t address) {
  const uintptr_t base = object->image.dlpi_addr;
  return (const void*)(address < base ? address + base : address);
}

static struct import_tables read_tables(const struct loaded_object* object) {
  struct import_tables tables = {0};
  const Elf64_Phdr* segment = segment_of_type(object, PT_DYNAMIC);
  if (segment == NULL) return tables;
  for (const Elf64_Dyn* entry = (const void*)(object->image.dlpi_addr + segment->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    const uintptr_t value = entry->d_un.d_val;
    if (entry->d_tag == DT_SYMTAB) tables.symbols = table_at(object, value);
    if (entry->d_tag == DT_STRTAB) tables.names = table_at(object, value);
    if (entry->d_tag == DT_JMPREL) tables.calls = table_at(object, value);
    if (entry->d_tag == DT_PLTRELSZ) tables.call_count = value / sizeof(Elf64_Rela);
    if (entry->d_tag == DT_RELA) tables.addresses = table_at(object, value);
    if (entry->d_tag == DT_RELASZ) tables.address_count = value / sizeof(Elf64_Rela);
  }
  return tables;
}

bool next_import(const struct loaded_object* object, struct import* import) {
  if (import->position == 0) import->tables = read_tables(object);
  const struct import_tables* tables = &import->tables;
  while (import->position < tables->call_count + tables->address_count) {
    const size_t index = import->position++;
    const Elf64_Rela* entry =
        index < tables->call_count ? &tables->calls[index] : &tables->addresses[index - tables->call_count];
    if (ELF64_R_SYM(entry->r_info) == STN_UNDEF) continue;
    const Elf64_Sym* symbol = &tables->symbols[ELF64_R_SYM(entry->r_info)];
    import->name = tables->names + symbol->st_name;
    import->slot = (void**)(object->image.dlpi_addr + entry->r_offset);
    import->is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
    import->is_defined_here = symbol->st_shndx != SHN_UNDEF;
    return true;
  }
  return false;
}

/* The loader makes these pages read-only once it has filled them in. */
static bool is_protected(const struct loaded_object* object, uintptr_t page, uintptr_t page_size) {
  const Elf64_Phdr* segment = segment_of_type(object, PT_GNU_RELRO);
  if (segment == NULL) return false;
  const uintptr_t start = object->image.dlpi_addr + segment->p_vaddr;
  return page + page_size > start && page + page_size <= start + segment->p_memsz;
}

int redirect_import(const struct loaded_object* object, const struct import* import, void* target) {
  const Elf64_Phdr* segment = segment_at(object, import->slot);
  if (segment == NULL || (segment->p_flags & PF_W) == 0) return EACCES;
  const uintptr_t page_size = sysconf(_SC_PAGESIZE), page = (uintptr_t)import->slot / page_size * page_size;
  const bool must_unprotect = is_protected(object, page, page_size);
  static pthread_mutex_t protection = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&protection);
  const int error =
      must_unprotect && mprotect((void*)page, page_size, PROT_READ | PROT_WRITE) != 0 ? errno : 0;
  if (error == 0) __atomic_store_n(import->slot, target, __ATOMIC_RELEASE);
  if (must_unprotect) mprotect((void*)page, page_size, PROT_READ);
  pthread_mutex_unlock(&protection);
  return error;
}
