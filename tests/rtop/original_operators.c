/* C89, positional tables, and no header but the interface's own and <stdlib.h>. */
#include "original_operators.h"

#include <stdlib.h>

#include "RTOp_SparseSubVector.h"
#include "RTOp_get_reduct_op.hpp"
#include "RTOp_obj_free_free.h"
#include "RTOp_obj_index_vtbl.h"
#include "RTOp_obj_null_vtbl.h"
#include "RTOp_obj_value_index_vtbl.h"
#include "RTOp_obj_value_value_vtbl.h"
#include "RTOp_obj_value_vtbl.h"
#include "RTOp_obj_values_vtbl.h"
#include "RTOp_reduct_max_value.h"
#include "RTOp_reduct_min_value.h"
#include "RTOp_reduct_sum_value.h"
#include "RTOp_reduct_sum_values.h"
#include "check_nan_inf.h"

#define APPLY(name)                                                                                 \
  static int CALL_API name(const struct RTOp_RTOp_vtbl_t* vtbl, const void* data, const int inputs, \
                           const struct RTOp_SubVector x[], const int targets,                      \
                           const struct RTOp_MutableSubVector z[], RTOp_ReductTarget object)
/* An array of no vectors must be null. */
#define TAKES(how_many_inputs, how_many_targets)                                                   \
  if (inputs != how_many_inputs || (inputs == 0) != (x == NULL)) return RTOp_ERR_INVALID_NUM_VECS; \
  if (targets != how_many_targets || (targets == 0) != (z == NULL)) return RTOp_ERR_INVALID_NUM_TARG_VECS
#define AT(vector, k) (vector).values[(k) * (vector).values_stride]

APPLY(apply_ramp) {
  const struct RTOp_value_value_type* line = data;
  RTOp_index_type k;
  TAKES(0, 1);
  assert(object == RTOp_REDUCT_OBJ_NULL);
  for (k = 0; k < z->sub_dim; ++k) AT(*z, k) = line->value1 + line->value2 * (z->global_offset + k + 1);
  return 0;
}
const struct RTOp_RTOp_vtbl_t ramp_vtbl = {
    &RTOp_obj_value_value_vtbl, &RTOp_obj_null_vtbl, "ramp", NULL, apply_ramp, NULL, NULL};

APPLY(apply_scatter) {
  const struct RTOp_SparseSubVector* sparse = data;
  RTOp_index_type k, at;
  TAKES(0, 1);
  for (k = 0; k < sparse->sub_nz; ++k) {
    at = sparse->indices != NULL ? sparse->local_offset + sparse->indices[k * sparse->indices_stride] - 1 : k;
    at += sparse->global_offset - z->global_offset;
    if (at >= 0 && at < z->sub_dim) AT(*z, at) += AT(*sparse, k);
  }
  return 0;
}
const struct RTOp_RTOp_vtbl_t scatter_vtbl = {
    &RTOp_obj_null_vtbl, &RTOp_obj_null_vtbl, "scatter", NULL, apply_scatter, NULL, NULL};

APPLY(apply_product) {
  RTOp_index_type k;
  TAKES(2, 0);
  for (k = 0; k < x->sub_dim; ++k) *(RTOp_value_type*)object += AT(x[0], k) * AT(x[1], k);
  return 0;
}
const struct RTOp_RTOp_vtbl_t product_vtbl = {
    &RTOp_obj_null_vtbl,   &RTOp_obj_value_vtbl,        "product", NULL, apply_product,
    RTOp_reduct_sum_value, RTOp_get_reduct_sum_value_op};

static int start_far_off(const struct RTOp_RTOp_vtbl_t* vtbl, const void* data, RTOp_ReductTarget object) {
  *(RTOp_value_type*)object = vtbl == &peak_vtbl ? -1e300 : 1e300;
  return 0;
}
/* It reads the first element unasked, so it must get no empty chunk. */
APPLY(apply_extreme) {
  RTOp_index_type k = 0;
  RTOp_value_type element;
  TAKES(1, 0);
  do {
    element = AT(*x, k);
    vtbl->reduce_reduct_objs(vtbl, data, &element, object);
  } while (++k < x->sub_dim);
  return 0;
}
const struct RTOp_RTOp_vtbl_t peak_vtbl = {
    &RTOp_obj_null_vtbl,   &RTOp_obj_value_vtbl,        "peak", start_far_off, apply_extreme,
    RTOp_reduct_max_value, RTOp_get_reduct_max_value_op};
const struct RTOp_RTOp_vtbl_t trough_vtbl = {
    &RTOp_obj_null_vtbl,   &RTOp_obj_value_vtbl,        "trough", start_far_off, apply_extreme,
    RTOp_reduct_min_value, RTOp_get_reduct_min_value_op};

APPLY(apply_comb) {
  RTOp_index_type k;
  TAKES(1, 0);
  for (k = 0; k < x->sub_dim; ++k)
    ((RTOp_value_type*)object)[(x->global_offset + k + 1) % *(const RTOp_index_type*)data] += AT(*x, k);
  return 0;
}
const struct RTOp_RTOp_vtbl_t comb_vtbl = {
    &RTOp_obj_index_vtbl,   &RTOp_obj_values_vtbl,        "comb", NULL, apply_comb,
    RTOp_reduct_sum_values, RTOp_get_reduct_sum_values_op};

static int keep_later(const struct RTOp_RTOp_vtbl_t* vtbl, const void* data, RTOp_ReductTarget in,
                      RTOp_ReductTarget inout) {
  struct RTOp_value_index_type *offered = in, *kept = inout;
  if (offered->index > kept->index) *kept = *offered;
  return 0;
}
APPLY(apply_last_above) {
  struct RTOp_value_index_type element;
  RTOp_index_type k;
  TAKES(1, 0);
  for (k = 0; k < x->sub_dim; ++k) {
    element.value = AT(*x, k);
    element.index = x->global_offset + k + 1;
    if (!RTOp_is_nan_inf(element.value) && element.value > *(const RTOp_value_type*)data)
      keep_later(vtbl, data, &element, object);
  }
  return 0;
}
INSERT_GET_REDUCT_OP_FUNCS(1, 1, 0, RTOp_value_index_type, keep_later, RTOp_obj_value_index_vtbl.load_state,
                           RTOp_obj_value_index_vtbl.extract_state, later_callback, get_later_callback)
const struct RTOp_RTOp_vtbl_t last_above_vtbl = {
    &RTOp_obj_value_vtbl, &RTOp_obj_value_index_vtbl, "last_above", NULL, apply_last_above,
    keep_later,           get_later_callback};

static int count_census(const struct RTOp_obj_type_vtbl_t* vtbl, const void* data, int* values, int* indexes,
                        int* chars) {
  *values = *indexes = *chars = 1;
  return 0;
}
static int create_census(const struct RTOp_obj_type_vtbl_t* vtbl, const void* data, void** object) {
  *object = calloc(1, sizeof(struct census));
  return *object == NULL;
}
static int extract_census(const struct RTOp_obj_type_vtbl_t* vtbl, const void* data, void* object,
                          int num_values, RTOp_value_type values[], int num_indexes,
                          RTOp_index_type indexes[], int num_chars, RTOp_char_type chars[]) {
  const struct census* census = object;
  values[0] = census->total;
  indexes[0] = census->count;
  chars[0] = census->has_negative;
  return 0;
}
static int load_census(const struct RTOp_obj_type_vtbl_t* vtbl, const void* data, int num_values,
                       const RTOp_value_type values[], int num_indexes, const RTOp_index_type indexes[],
                       int num_chars, const RTOp_char_type chars[], void** object) {
  struct census* census = *object;
  census->has_negative = chars[0];
  census->count = (int)indexes[0];
  census->total = values[0];
  return 0;
}
static struct RTOp_obj_type_vtbl_t census_type = {count_census,       create_census,  NULL,
                                                  RTOp_obj_free_free, extract_census, load_census};

static int add_census(const struct RTOp_RTOp_vtbl_t* vtbl, const void* data, RTOp_ReductTarget in,
                      RTOp_ReductTarget inout) {
  struct census *part = in, *all = inout;
  all->has_negative |= part->has_negative;
  all->count += part->count;
  all->total += part->total;
  return 0;
}
APPLY(apply_census) {
  struct census one = {0, 1, 0};
  RTOp_index_type k;
  TAKES(1, 0);
  for (k = 0; k < x->sub_dim; ++k) {
    one.total = AT(*x, k);
    one.has_negative = one.total < 0;
    add_census(vtbl, data, &one, object);
  }
  return 0;
}
INSERT_GET_REDUCT_OP_FUNCS(1, 1, 1, census, add_census, load_census, extract_census, census_callback,
                           get_census_callback)
const struct RTOp_RTOp_vtbl_t census_vtbl = {&RTOp_obj_null_vtbl, &census_type, "census",           NULL,
                                             apply_census,        add_census,   get_census_callback};
