/* The last two functions of an operator that adds up rows of values. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_REDUCT_SUM_VALUES_H
#define COLLTOOL_RTOP_REDUCT_SUM_VALUES_H

#include <RTOp.h>

COLLTOOL_API int RTOp_reduct_sum_values(const struct RTOp_RTOp_vtbl_t* vtbl, const void* obj_data,
                                        RTOp_ReductTarget in, RTOp_ReductTarget inout);
COLLTOOL_API int RTOp_get_reduct_sum_values_op(const struct RTOp_RTOp_vtbl_t* vtbl, const void* obj_data,
                                               RTOp_reduct_op_func_ptr_t* callback);

#endif
