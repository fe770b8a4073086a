/* Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_SCHEDULE_H
#define COLLTOOL_API_SCHEDULE_H

#include <colltool/api/common.h>

#endif
