/* Split strategies: pure functions from a rank's place in a machine to its group. */
#ifndef COLLTOOL_PLUGIN_SPLIT_H
#define COLLTOOL_PLUGIN_SPLIT_H

#include <stddef.h>

typedef struct colltool_split_strategy {
  size_t size;
  const char* name;
  const char* summary;
} colltool_split_strategy;

#endif
