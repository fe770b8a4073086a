/* Reduction and transformation operators on distributed vectors. See colltool-rtop(3).
 *
 * Functions that return int give 0, one of the codes below, or what an operator's own function returned. */
#ifndef COLLTOOL_RTOP_H
#define COLLTOOL_RTOP_H

#include <assert.h> /* operators count on it */
#include <colltool/api/common.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* Declares a variable of the library. */
#ifdef __cplusplus
#define COLLTOOL_RTOP_DATA COLLTOOL_API
#else
#define COLLTOOL_RTOP_DATA extern COLLTOOL_API
#endif

/* The calling convention of an MPI callback, for which Linux has no keyword. */
#ifndef CALL_API
#define CALL_API
#endif

#ifndef RTOp_USE_MPI
#define RTOp_USE_MPI
#endif

typedef double RTOp_value_type;
typedef int64_t RTOp_index_type; /* elements count from 1, and 0 means none */
typedef char RTOp_char_type;
typedef MPI_Datatype RTOp_Datatype;
typedef void* RTOp_ReductTarget;
#define RTOp_REDUCT_OBJ_NULL ((RTOp_ReductTarget)0)

#define RTOp_NUM_DATA_TYPES 3
#define RTOpMPI_VALUE_TYPE MPI_DOUBLE
#define RTOpMPI_INDEX_TYPE MPI_INT64_T
#define RTOpMPI_CHAR_TYPE MPI_CHAR

/* An MPI_User_function on arrays of packed objects, each but the last padded to 8 bytes. */
typedef void (*RTOp_reduct_op_func_ptr_t)(void* array_in, void* array_inout, int* len,
                                          RTOp_Datatype* datatype);

#define RTOp_ERR_INVALID_USAGE (-1)
#define RTOp_ERR_INVALID_NUM_VECS (-2)
#define RTOp_ERR_INVALID_NUM_TARG_VECS (-3)
#define RTOp_ERR_INCOMPATIBLE_VECS (-5)
#define RTOp_SERVER_INCOMPATIBLE_OPS (-6)
#define RTOp_SERVER_OP_NAME_TOO_LONG (-7)
#define RTOp_SERVER_UNKNOWN_OP (-8)
#define RTOp_ERR_INVALID_COUNTS (-9)
#define RTOp_ERR_NO_MEMORY (-10)
#define RTOp_ERR_OPERATOR_FAILED (-11)
#define RTOp_ERR_RANKS_DISAGREE (-12)
#define RTOp_ERR_MPI (-13)

#define RTOp_SERVER_MAX_OP_NAME 50 /* characters, without the final zero */
#define RTOp_MAX_REDUCT_TRANS_OP_CLASS_NAME RTOp_SERVER_MAX_OP_NAME

/* Element global_offset + k, for k from 1 to sub_dim, is values[values_stride * (k - 1)]. */
struct RTOp_SubVector {
  RTOp_index_type global_offset;
  RTOp_index_type sub_dim;
  const RTOp_value_type* values;
  ptrdiff_t values_stride; /* may be negative or zero */
};

struct RTOp_MutableSubVector {
  RTOp_index_type global_offset;
  RTOp_index_type sub_dim;
  RTOp_value_type* values;
  ptrdiff_t values_stride; /* may be negative */
};

/* These fill in the members. A null sub-vector has zero in all. */
COLLTOOL_API void RTOp_sub_vector(RTOp_index_type global_offset, RTOp_index_type sub_dim,
                                  const RTOp_value_type values[], ptrdiff_t values_stride,
                                  struct RTOp_SubVector* vector);
COLLTOOL_API void RTOp_sub_vector_null(struct RTOp_SubVector* vector);
COLLTOOL_API void RTOp_mutable_sub_vector(RTOp_index_type global_offset, RTOp_index_type sub_dim,
                                          RTOp_value_type values[], ptrdiff_t values_stride,
                                          struct RTOp_MutableSubVector* vector);
COLLTOOL_API void RTOp_mutable_sub_vector_null(struct RTOp_MutableSubVector* vector);

/* The type of an operator's parameters or of its reduction objects. `instance_data` is the operator's
 * parameters, and null until it has some. A table with only its first function describes a flat object, which
 * the library manages: the values, indexes and chars in a row, aligned and padded to 8 bytes, and zero at
 * first. */
struct RTOp_obj_type_vtbl_t {
  int (*get_obj_type_num_entries)(const struct RTOp_obj_type_vtbl_t* vtbl, const void* instance_data,
                                  int* num_values, int* num_indexes, int* num_chars);
  int (*obj_create)(const struct RTOp_obj_type_vtbl_t* vtbl, const void* instance_data, void** obj);
  int (*obj_reinit)(const struct RTOp_obj_type_vtbl_t* vtbl, const void* instance_data, void* obj);
  int (*obj_free)(const struct RTOp_obj_type_vtbl_t* vtbl, const void* instance_data, void** obj);
  int (*extract_state)(const struct RTOp_obj_type_vtbl_t* vtbl, const void* instance_data, void* obj,
                       int num_values, RTOp_value_type values[], int num_indexes, RTOp_index_type indexes[],
                       int num_chars, RTOp_char_type chars[]);
  /* Creates *obj if it is null. */
  int (*load_state)(const struct RTOp_obj_type_vtbl_t* vtbl, const void* instance_data, int num_values,
                    const RTOp_value_type values[], int num_indexes, const RTOp_index_type indexes[],
                    int num_chars, const RTOp_char_type chars[], void** obj);
};

/* A kind of operator. Its functions must call no MPI. */
struct RTOp_RTOp_vtbl_t {
  const struct RTOp_obj_type_vtbl_t* obj_data_vtbl; /* null without parameters */
  const struct RTOp_obj_type_vtbl_t* reduct_vtbl;   /* null or without entries for a pure transformation */
  const char* op_name;
  /* Optional: makes an object the identity, after its type has reset it. */
  int (*reduct_obj_reinit)(const struct RTOp_RTOp_vtbl_t* vtbl, const void* obj_data,
                           RTOp_ReductTarget reduct_obj);
  /* Checks the numbers of vectors, even of empty ones, and handles one chunk. */
  int (*apply_op)(const struct RTOp_RTOp_vtbl_t* vtbl, const void* obj_data, int num_vecs,
                  const struct RTOp_SubVector vecs[], int num_targ_vecs,
                  const struct RTOp_MutableSubVector targ_vecs[], RTOp_ReductTarget reduct_obj);
  /* inout = in merged with inout, associatively; `in` stands for the lower ranks, and must not change. */
  int (*reduce_reduct_objs)(const struct RTOp_RTOp_vtbl_t* vtbl, const void* obj_data, RTOp_ReductTarget in,
                            RTOp_ReductTarget inout);
  /* Optional; only RTOp_get_reduct_op uses it. */
  int (*get_reduct_op)(const struct RTOp_RTOp_vtbl_t* vtbl, const void* obj_data,
                       RTOp_reduct_op_func_ptr_t* callback);
  int commutative; /* nonzero if merging gives the same bits in either order, which allows more algorithms */
  int coord_invariant; /* nonzero if the indexes of elements play no part */
  /* Null; later releases may give them a meaning. The C++ headers use the first where elements are not
   * doubles: it is a string with a letter for each input and then each target, whose last also stands for any
   * further vectors. The letters are s (float), d (double), c (complex float) and z (complex double). */
  const void* reserved[4];
};

struct RTOp_RTOp {
  void* obj_data; /* the parameters */
  const struct RTOp_RTOp_vtbl_t* vtbl;
};

/* What a code means, and the remedy. The text lasts. */
COLLTOOL_API const char* RTOp_error_string(int code);

/* Operators. */
COLLTOOL_API int RTOp_get_op_name(const struct RTOp_RTOp* op, const char** name);
COLLTOOL_API int RTOp_coord_invariant(const struct RTOp_RTOp* op, int* coord_invariant);
COLLTOOL_API int RTOp_get_op_type_num_entries(const struct RTOp_RTOp* op, int* num_values, int* num_indexes,
                                              int* num_chars);
COLLTOOL_API int RTOp_extract_op_state(const struct RTOp_RTOp* op, int num_values, RTOp_value_type values[],
                                       int num_indexes, RTOp_index_type indexes[], int num_chars,
                                       RTOp_char_type chars[]);
COLLTOOL_API int RTOp_load_op_state(int num_values, const RTOp_value_type values[], int num_indexes,
                                    const RTOp_index_type indexes[], int num_chars,
                                    const RTOp_char_type chars[], struct RTOp_RTOp* op);
COLLTOOL_API int RTOp_free_op(struct RTOp_RTOp* op);

/* Reduction objects. A new one is the identity; a pure transformation's is RTOp_REDUCT_OBJ_NULL. */
COLLTOOL_API int RTOp_get_reduct_type_num_entries(const struct RTOp_RTOp* op, int* num_values,
                                                  int* num_indexes, int* num_chars);
COLLTOOL_API int RTOp_reduct_obj_create(const struct RTOp_RTOp* op, RTOp_ReductTarget* reduct_obj);
COLLTOOL_API int RTOp_reduct_obj_reinit(const struct RTOp_RTOp* op, RTOp_ReductTarget reduct_obj);
COLLTOOL_API int RTOp_reduct_obj_free(const struct RTOp_RTOp* op, RTOp_ReductTarget* reduct_obj);
COLLTOOL_API int RTOp_extract_reduct_obj_state(const struct RTOp_RTOp* op, RTOp_ReductTarget reduct_obj,
                                               int num_values, RTOp_value_type values[], int num_indexes,
                                               RTOp_index_type indexes[], int num_chars,
                                               RTOp_char_type chars[]);
COLLTOOL_API int RTOp_load_reduct_obj_state(const struct RTOp_RTOp* op, int num_values,
                                            const RTOp_value_type values[], int num_indexes,
                                            const RTOp_index_type indexes[], int num_chars,
                                            const RTOp_char_type chars[], RTOp_ReductTarget reduct_obj);

/* One chunk of each vector, all with the same offset and length. Accumulates into `reduct_obj`. */
COLLTOOL_API int RTOp_apply_op(const struct RTOp_RTOp* op, int num_vecs, const struct RTOp_SubVector vecs[],
                               int num_targ_vecs, const struct RTOp_MutableSubVector targ_vecs[],
                               RTOp_ReductTarget reduct_obj);
COLLTOOL_API int RTOp_reduce_reduct_objs(const struct RTOp_RTOp* op, RTOp_ReductTarget in,
                                         RTOp_ReductTarget inout);

/* The packed form: the three counts as values, then the values, indexes and chars. An object needs `bytes`;
 * in an array it takes `extent`. */
COLLTOOL_API int RTOp_get_reduct_ext_size(const struct RTOp_RTOp* op, size_t* bytes, size_t* extent);
COLLTOOL_API int RTOp_extract_reduct_obj_ext_state(const struct RTOp_RTOp* op, RTOp_ReductTarget reduct_obj,
                                                   int num_values, int num_indexes, int num_chars,
                                                   void* reduct_obj_ext);
COLLTOOL_API int RTOp_load_reduct_obj_ext_state(const struct RTOp_RTOp* op, const void* reduct_obj_ext,
                                                RTOp_ReductTarget reduct_obj);
/* What a callback does. An object that cannot be merged gets invalid counts, so that loading it fails. */
COLLTOOL_API int RTOp_reduce_reduct_objs_ext(const struct RTOp_RTOp* op, const void* array_in,
                                             void* array_inout, int len);
/* The callback is null if the operator has none. */
COLLTOOL_API int RTOp_get_reduct_op(const struct RTOp_RTOp* op, RTOp_reduct_op_func_ptr_t* callback);

/* The process's registry, which starts with the operator library. A table must outlive its use. */
COLLTOOL_API int RTOp_Server_add_op_name_vtbl(const char* name, const struct RTOp_RTOp_vtbl_t* vtbl);
COLLTOOL_API int RTOp_Server_lookup_vtbl(const char* name, const struct RTOp_RTOp_vtbl_t** vtbl);
/* `name` has room for RTOp_SERVER_MAX_OP_NAME + 1 characters. */
COLLTOOL_API int RTOp_Server_lookup_op_name(const struct RTOp_RTOp_vtbl_t* vtbl, char name[]);
/* Overwrites *op, which RTOp_free_op releases. */
COLLTOOL_API int RTOp_Server_construct_op(const char* name, int num_values, const RTOp_value_type* values,
                                          int num_indexes, const RTOp_index_type* indexes, int num_chars,
                                          const RTOp_char_type* chars, struct RTOp_RTOp* op);
COLLTOOL_API void RTOp_Server_dump(FILE* file);

/* For the C++ headers: the library's operator for the elements that have this letter; see `reserved`. */
COLLTOOL_API int colltool_rtop_lookup_typed(const char* name, char letter,
                                            const struct RTOp_RTOp_vtbl_t** vtbl);

/* Collective. Applies `op` to each column, whose vectors follow those of the column before. Both arrays are
 * null on a rank without elements. The results are merged into `reduct_objs` on `root_rank`, or on all ranks
 * if that is negative; other ranks need no objects. */
COLLTOOL_API int RTOp_MPI_apply_op(MPI_Comm comm, const struct RTOp_RTOp* op, int root_rank, int num_cols,
                                   int num_vecs, const struct RTOp_SubVector sub_vecs[], int num_targ_vecs,
                                   const struct RTOp_MutableSubVector sub_targ_vecs[],
                                   RTOp_ReductTarget reduct_objs[]);

/* Applies `op` to `sub_dim` elements from `first_ele` on, or to all from there if `sub_dim` is 0. The
 * operator sees the first of them as element global_offset + 1. */
COLLTOOL_API int RTOp_apply_op_serial(RTOp_index_type full_dim, int num_vecs, const RTOp_value_type* vecs[],
                                      const ptrdiff_t strides[], int num_targ_vecs,
                                      RTOp_value_type* targ_vecs[], const ptrdiff_t targ_strides[],
                                      RTOp_index_type first_ele, RTOp_index_type sub_dim,
                                      RTOp_index_type global_offset, const struct RTOp_RTOp* op,
                                      RTOp_ReductTarget reduct_obj);

/* Collective. The same for vectors of which this rank has `local_sub_dim` elements, after `local_offset`
 * others. A leading dimension is the distance between columns; with one column those arrays may be null. */
COLLTOOL_API int RTOp_apply_op_mpi(MPI_Comm comm, RTOp_index_type global_dim, RTOp_index_type local_sub_dim,
                                   RTOp_index_type local_offset, int num_cols, int num_vecs,
                                   const RTOp_value_type* vecs[], const ptrdiff_t strides[],
                                   const ptrdiff_t leading_dims[], int num_targ_vecs,
                                   RTOp_value_type* targ_vecs[], const ptrdiff_t targ_strides[],
                                   const ptrdiff_t targ_leading_dims[], RTOp_index_type first_ele,
                                   RTOp_index_type sub_dim, RTOp_index_type global_offset,
                                   const struct RTOp_RTOp* op, RTOp_ReductTarget reduct_objs[]);

/* The arguments of MPI_Type_create_struct for one packed object. Each array has room for RTOp_NUM_DATA_TYPES.
 */
COLLTOOL_API void RTOp_MPI_type_signature(int num_values, int num_indexes, int num_chars, int* num_entries,
                                          int block_lengths[], MPI_Aint displacements[],
                                          MPI_Datatype datatypes[]);

/* The arguments of one RTOp_apply_op. */
typedef struct colltool_rtop_step {
  const struct RTOp_RTOp* op;
  int num_vecs;
  const struct RTOp_SubVector* vecs;
  int num_targ_vecs;
  const struct RTOp_MutableSubVector* targ_vecs;
  RTOp_ReductTarget reduct_obj;
} colltool_rtop_step;

typedef struct colltool_rtop_request_object* colltool_rtop_request;
#define COLLTOOL_RTOP_REQUEST_NULL ((colltool_rtop_request)0)

/* Collective. Runs the steps in order in one pass over this rank's chunks, reduces all their results in one
 * allreduce, and merges each into its step's object. With MPI_COMM_NULL it is local and needs no MPI. */
COLLTOOL_API int colltool_rtop_apply(int count, const colltool_rtop_step steps[], MPI_Comm comm);

/* The same, but it returns once the vectors are done with. The parameters and the reduction objects must
 * last until the request is finished, which makes it null. */
COLLTOOL_API int colltool_rtop_iapply(int count, const colltool_rtop_step steps[], MPI_Comm comm,
                                      colltool_rtop_request* request);
COLLTOOL_API int colltool_rtop_test(colltool_rtop_request* request, int* done);
COLLTOOL_API int colltool_rtop_wait(colltool_rtop_request* request);

/* Collective, for ranks that have accumulated many chunks: replaces each step's object by the merge of all
 * ranks' objects, in one allreduce. The steps' vectors play no part. */
COLLTOOL_API int colltool_rtop_allreduce(int count, const colltool_rtop_step steps[], MPI_Comm comm);

#endif
