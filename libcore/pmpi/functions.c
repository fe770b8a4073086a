/* The exported functions. Each is one jump. */
#include "functions.h"

#include <stddef.h>
#include <string.h>

#include "callers.h"
#include "core.h"

#define FORWARD(symbol, parameters, substitute_function)                                 \
  static struct function function_##symbol;                                              \
  __attribute__((visibility("default"))) int symbol(DECLARED(parameters)) {              \
    void* target = __atomic_load_n(&function_##symbol.route, __ATOMIC_ACQUIRE);          \
    return ((__typeof__(&symbol))target)(PASSED(parameters));                            \
  }                                                                                      \
  static int by_caller_##symbol(DECLARED(parameters)) {                                  \
    void* target = target_for_caller(&function_##symbol, __builtin_return_address(0));   \
    return ((__typeof__(&symbol))target)(PASSED(parameters));                            \
  }                                                                                      \
  int to_mpi_##symbol(DECLARED(parameters)) {                                            \
    return ((__typeof__(&symbol))target_in_mpi(&function_##symbol))(PASSED(parameters)); \
  }                                                                                      \
  static struct function function_##symbol = {.name = #symbol,                           \
                                              .exported = (void*)symbol,                 \
                                              .to_mpi = (void*)to_mpi_##symbol,          \
                                              .substitute = (void*)substitute_function,  \
                                              .route = (void*)by_caller_##symbol};

#define FUNCTION(name, parameters) FORWARD(name, parameters, NULL)
#define LARGE_COUNT_FORM(name, ID, parameters) FORWARD(name##_c, parameters, narrow_##name)
EXPORTED_FUNCTIONS
LARGE_COUNT_FORMS
#undef FUNCTION
#undef LARGE_COUNT_FORM

struct function* find_function(const char* name) {
#define FUNCTION(symbol, parameters) &function_##symbol,
#define LARGE_COUNT_FORM(symbol, ID, parameters) &function_##symbol##_c,
  static struct function* const all[] = {EXPORTED_FUNCTIONS LARGE_COUNT_FORMS};
#undef FUNCTION
#undef LARGE_COUNT_FORM
  if (strstr(name, "MPI") == NULL && strstr(name, "mpi_") == NULL) return NULL; /* as most imports */
  for (size_t index = 0; index < sizeof all / sizeof *all; ++index) {
    if (strcmp(all[index]->name, name) == 0) return all[index];
  }
  return NULL;
}

#define FUNCTION(symbol, parameters) \
  if (strcmp(name, #symbol) == 0) return true;

bool is_c_start(const char* name) {
  C_STARTS
  return false;
}

bool is_fortran_start(const char* name) {
  FORTRAN_STARTS
  return false;
}

bool is_request_call(const char* name) {
  REQUEST_CALLS
  return false;
}

#undef FUNCTION
