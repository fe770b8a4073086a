/* For vector classes that apply operators themselves. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_PARALLEL_HELPERS_H
#define COLLTOOL_RTOP_PARALLEL_HELPERS_H

#include <RTOp.h>

/* Which of a rank's elements RTOp_apply_op_mpi would select with these arguments: the first, counted from 1
 * among the rank's own; how many; and the global_offset of their chunk. All are 0 if there are none, or if
 * that function would refuse the range. */
COLLTOOL_API void RTOp_parallel_calc_overlap(RTOp_index_type global_dim, RTOp_index_type local_sub_dim,
                                             RTOp_index_type local_offset, RTOp_index_type first_ele,
                                             RTOp_index_type sub_dim, RTOp_index_type global_offset,
                                             RTOp_index_type* overlap_first_local_ele,
                                             RTOp_index_type* overlap_local_sub_dim,
                                             RTOp_index_type* overlap_global_offset);

#endif
