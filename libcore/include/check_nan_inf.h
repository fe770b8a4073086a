/* Tests that also work in a program built with -ffast-math. See colltool-rtop(3). */
#ifndef COLLTOOL_CHECK_NAN_INF_H
#define COLLTOOL_CHECK_NAN_INF_H

#include <RTOp.h>

COLLTOOL_RTOP_DATA RTOp_value_type RTOp_pos_inf;
COLLTOOL_RTOP_DATA RTOp_value_type RTOp_neg_inf;
COLLTOOL_RTOP_DATA RTOp_value_type RTOp_pos_nan;
COLLTOOL_RTOP_DATA RTOp_value_type RTOp_neg_nan;

COLLTOOL_API int RTOp_is_nan(RTOp_value_type value);
COLLTOOL_API int RTOp_is_inf(RTOp_value_type value);
COLLTOOL_API int RTOp_is_nan_inf(RTOp_value_type value);

#endif
