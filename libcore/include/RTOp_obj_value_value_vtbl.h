/* The type of an object that is two values. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_OBJ_VALUE_VALUE_VTBL_H
#define COLLTOOL_RTOP_OBJ_VALUE_VALUE_VTBL_H

#include <RTOp.h>

struct RTOp_value_value_type {
  RTOp_value_type value1;
  RTOp_value_type value2;
};

COLLTOOL_RTOP_DATA const struct RTOp_obj_type_vtbl_t RTOp_obj_value_value_vtbl;

#endif
