/* Where programs for the original interface look for RTOp_apply_op_serial. */
#include <RTOp.h>
