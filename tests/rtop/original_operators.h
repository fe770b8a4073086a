/* Operators as their authors write them for the original C interface. */
#ifndef ORIGINAL_OPERATORS_H
#define ORIGINAL_OPERATORS_H

#include "RTOp.h"

/* z = first + step * index, from a value-value pair. */
extern const struct RTOp_RTOp_vtbl_t ramp_vtbl;
/* z += the sparse sub-vector that is its parameter. */
extern const struct RTOp_RTOp_vtbl_t scatter_vtbl;
/* The sum of x y; the greatest x; the least x. */
extern const struct RTOp_RTOp_vtbl_t product_vtbl, peak_vtbl, trough_vtbl;
/* The sums of x for each remainder of the index by the parameter. */
extern const struct RTOp_RTOp_vtbl_t comb_vtbl;
/* The last finite element above the parameter, as a value-index pair. */
extern const struct RTOp_RTOp_vtbl_t last_above_vtbl;

/* An object that is laid out unlike its packed form, of 41 bytes. */
struct census {
  RTOp_char_type has_negative;
  int count;
  RTOp_value_type total;
};
extern const struct RTOp_RTOp_vtbl_t census_vtbl;

#endif
