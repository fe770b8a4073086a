/* The plugin interface of colltool: plain C, with no MPI types. See colltool-plugin(3).
 *
 * Every struct that may grow starts with its own size and grows only at the end, so a plugin built
 * against one release loads in every later one. Set `size` to sizeof the struct, and zero what you do
 * not use. */
#ifndef COLLTOOL_PLUGIN_H
#define COLLTOOL_PLUGIN_H

#include <colltool/plugin/collective.h>
#include <colltool/plugin/policy.h>
#include <colltool/plugin/pset.h>
#include <colltool/plugin/split.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The oldest revision of this interface that can serve a plugin built with this header. */
#define COLLTOOL_PLUGIN_ABI 1

/* Services that need no communicator. The table lives as long as the process. */
typedef struct colltool_host {
  size_t size;
  /* Prints one line to standard error, once however often it is given. */
  void (*log)(const char* message);
  /* The value of a setting (--mca NAME VALUE, or COLLTOOL_NAME), or NULL. */
  const char* (*setting)(const char* name);
} colltool_host;

/* What one shared object offers. Each list ends with a NULL entry, or is NULL itself. */
typedef struct colltool_plugin {
  size_t size;
  uint32_t abi; /* COLLTOOL_PLUGIN_ABI */
  const char* name;
  const char* version;
  /* Optional. Returns NULL, or why the plugin cannot be used. */
  const char* (*init)(const colltool_host* host);
  const colltool_component* const* components;
  const colltool_split_strategy* const* split_strategies;
  const colltool_pset_model* const* pset_models;
  const colltool_policy* const* policies;
} colltool_plugin;

/* The one symbol that a plugin exports. The result must live as long as the process. */
__attribute__((visibility("default"))) const colltool_plugin* colltool_plugin_v1(void);

#ifdef __cplusplus
}
#endif
#endif
