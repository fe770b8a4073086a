/* The places where a loaded object keeps the addresses of the symbols that it uses. */
#pragma once

#include "base/loaded_objects.h"

struct import_tables {
  const Elf64_Sym* symbols;
  const char* names;
  const Elf64_Rela *calls, *addresses;
  size_t call_count, address_count;
};

struct import {
  const char* name;
  void** slot;
  bool is_weak;
  bool is_defined_here; /* too; an earlier definition still wins */

  struct import_tables tables;
  size_t position;
};

/* Moves `import`, which starts zeroed, to the object's next one. After the last it returns false. */
bool next_import(const struct loaded_object* object, struct import* import);

/* Returns 0, or else errno's reason why the slot cannot be written. */
int redirect_import(const struct loaded_object* object, const struct import* import, void* target);
