/* PSet models: they rate or propose job sizes for the scheduler. */
#ifndef COLLTOOL_PLUGIN_PSET_H
#define COLLTOOL_PLUGIN_PSET_H

#include <stddef.h>

typedef struct colltool_pset_model {
  size_t size;
  const char* name;
  const char* summary;
} colltool_pset_model;

#endif
