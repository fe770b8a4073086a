/* A test that also works in a program built with -ffast-math. See colltool-rtop(3). */
#ifndef COLLTOOL_CHECK_NAN_INF_H
#define COLLTOOL_CHECK_NAN_INF_H

#include <RTOp.h>

COLLTOOL_API int RTOp_is_nan_inf(RTOp_value_type value);

#endif
