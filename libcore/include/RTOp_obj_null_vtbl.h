/* The type of no parameters, or of no reduction object. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_OBJ_NULL_VTBL_H
#define COLLTOOL_RTOP_OBJ_NULL_VTBL_H

#include <RTOp.h>

COLLTOOL_RTOP_DATA const struct RTOp_obj_type_vtbl_t RTOp_obj_null_vtbl;

#endif
