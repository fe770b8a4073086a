/* Where programs for the original interface look for MPI's own declarations. */
#include <RTOp.h>
