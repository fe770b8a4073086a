/* The type of an object that is one value. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_OBJ_VALUE_VTBL_H
#define COLLTOOL_RTOP_OBJ_VALUE_VTBL_H

#include <RTOp.h>

COLLTOOL_RTOP_DATA const struct RTOp_obj_type_vtbl_t RTOp_obj_value_vtbl;

#endif
