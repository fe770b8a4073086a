/* Where programs for the original interface look for the types and constants. */
#include <RTOp.h>
