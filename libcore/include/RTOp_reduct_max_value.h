/* The last two functions of an operator that keeps the greatest value. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_REDUCT_MAX_VALUE_H
#define COLLTOOL_RTOP_REDUCT_MAX_VALUE_H

#include <RTOp.h>

COLLTOOL_API int RTOp_reduct_max_value(const struct RTOp_RTOp_vtbl_t* vtbl, const void* obj_data,
                                       RTOp_ReductTarget in, RTOp_ReductTarget inout);
COLLTOOL_API int RTOp_get_reduct_max_value_op(const struct RTOp_RTOp_vtbl_t* vtbl, const void* obj_data,
                                              RTOp_reduct_op_func_ptr_t* callback);

#endif
