/* The type of a row of values. The operator's parameters start with their number, as an index.
 * See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_OBJ_VALUES_VTBL_H
#define COLLTOOL_RTOP_OBJ_VALUES_VTBL_H

#include <RTOp.h>

COLLTOOL_RTOP_DATA const struct RTOp_obj_type_vtbl_t RTOp_obj_values_vtbl;

#endif
