/* Sparse chunks, which operators take as parameters. See colltool-rtop(3). */
#ifndef COLLTOOL_RTOP_SPARSESUBVECTOR_H
#define COLLTOOL_RTOP_SPARSESUBVECTOR_H

#include <RTOp.h>

/* For k below sub_nz, element global_offset + local_offset + indices[k * indices_stride] is
 * values[k * values_stride], and the rest of the sub_dim elements are zero. A dense one has no indices. */
struct RTOp_SparseSubVector {
  RTOp_index_type global_offset;
  RTOp_index_type sub_dim;
  RTOp_index_type sub_nz;
  const RTOp_value_type* values;
  ptrdiff_t values_stride;
  const RTOp_index_type* indices;
  ptrdiff_t indices_stride;
  ptrdiff_t local_offset;
  int is_sorted; /* nonzero if the indices rise */
};

COLLTOOL_API void RTOp_sparse_sub_vector(RTOp_index_type global_offset, RTOp_index_type sub_dim,
                                         RTOp_index_type sub_nz, const RTOp_value_type values[],
                                         ptrdiff_t values_stride, const RTOp_index_type indices[],
                                         ptrdiff_t indices_stride, ptrdiff_t local_offset, int is_sorted,
                                         struct RTOp_SparseSubVector* vector);
COLLTOOL_API void RTOp_sparse_sub_vector_null(struct RTOp_SparseSubVector* vector);
COLLTOOL_API void RTOp_sparse_sub_vector_from_dense(const struct RTOp_SubVector* dense,
                                                    struct RTOp_SparseSubVector* vector);

#endif
