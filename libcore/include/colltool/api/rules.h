/* Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_RULES_H
#define COLLTOOL_API_RULES_H

#include <colltool/api/common.h>

#endif
