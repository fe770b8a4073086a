// The functions that fill in sub-vectors.
#include <RTOp_SparseSubVector.h>

void RTOp_sub_vector(RTOp_index_type global_offset, RTOp_index_type sub_dim, const RTOp_value_type values[],
                     ptrdiff_t values_stride, RTOp_SubVector* vector) {
  *vector = {global_offset, sub_dim, values, values_stride};
}

void RTOp_mutable_sub_vector(RTOp_index_type global_offset, RTOp_index_type sub_dim, RTOp_value_type values[],
                             ptrdiff_t values_stride, RTOp_MutableSubVector* vector) {
  *vector = {global_offset, sub_dim, values, values_stride};
}

void RTOp_sparse_sub_vector(RTOp_index_type global_offset, RTOp_index_type sub_dim, RTOp_index_type sub_nz,
                            const RTOp_value_type values[], ptrdiff_t values_stride,
                            const RTOp_index_type indices[], ptrdiff_t indices_stride, ptrdiff_t local_offset,
                            int is_sorted, RTOp_SparseSubVector* vector) {
  *vector = {global_offset, sub_dim,        sub_nz,       values,   values_stride,
             indices,       indices_stride, local_offset, is_sorted};
}

void RTOp_sparse_sub_vector_from_dense(const RTOp_SubVector* dense, RTOp_SparseSubVector* vector) {
  *vector = {dense->global_offset, dense->sub_dim, dense->sub_dim, dense->values, dense->values_stride};
}

void RTOp_sub_vector_null(RTOp_SubVector* vector) { *vector = {}; }
void RTOp_mutable_sub_vector_null(RTOp_MutableSubVector* vector) { *vector = {}; }
void RTOp_sparse_sub_vector_null(RTOp_SparseSubVector* vector) { *vector = {}; }
