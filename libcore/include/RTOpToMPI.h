/* Where programs for the original interface look for the functions on MPI. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOPTOMPI_H
#define COLLTOOL_RTOPTOMPI_H

#include <RTOp.h>

/* Programs may set it, to no effect: `colltool run --report` gives timings. */
COLLTOOL_RTOP_DATA int RTOp_MPI_apply_op_print_timings;

#endif
