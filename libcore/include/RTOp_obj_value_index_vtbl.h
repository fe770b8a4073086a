/* The type of an object that is a value and an index. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_OBJ_VALUE_INDEX_VTBL_H
#define COLLTOOL_RTOP_OBJ_VALUE_INDEX_VTBL_H

#include <RTOp.h>

struct RTOp_value_index_type {
  RTOp_value_type value;
  RTOp_index_type index;
};

COLLTOOL_RTOP_DATA const struct RTOp_obj_type_vtbl_t RTOp_obj_value_index_vtbl;

#endif
