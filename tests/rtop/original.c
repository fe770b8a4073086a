/* A caller of the original C interface, which knows nothing of colltool_init. */
#include <math.h>
#include <string.h>

#include "RTOpToMPI.h"
#include "RTOp_SparseSubVector.h"
#include "RTOp_apply_op_mpi.h"
#include "RTOp_apply_op_serial.h"
#include "RTOp_obj_null_vtbl.h"
#include "RTOp_obj_value_index_vtbl.h"
#include "RTOp_obj_value_value_vtbl.h"
#include "RTOp_parallel_helpers.h"
#include "check_nan_inf.h"
#include "expect.h"
#include "original_operators.h"

enum { each = 4, columns = 3 }; /* elements of a column on one rank */
static int rank, ranks;

static struct RTOp_RTOp construct(const struct RTOp_RTOp_vtbl_t* vtbl) {
  struct RTOp_RTOp op = {NULL, vtbl};
  EXPECT(vtbl->obj_data_vtbl->obj_create(NULL, NULL, &op.obj_data) == 0);
  return op;
}

static void destroy(struct RTOp_RTOp* op) {
  EXPECT(op->vtbl->obj_data_vtbl->obj_free(NULL, NULL, &op->obj_data) == 0 && op->obj_data == NULL);
}

static void create_all(const struct RTOp_RTOp* op, RTOp_ReductTarget objects[columns]) {
  for (int column = 0; column < columns; ++column) EXPECT(RTOp_reduct_obj_create(op, &objects[column]) == 0);
}

static void free_all(const struct RTOp_RTOp* op, RTOp_ReductTarget objects[columns]) {
  for (int column = 0; column < columns; ++column) EXPECT(RTOp_reduct_obj_free(op, &objects[column]) == 0);
}

static double value_of(RTOp_ReductTarget object) { return *(double*)object; }

/* Element i of column c is 100 c - i. */
static double matrix[columns][each];
static struct RTOp_SubVector views[columns];

static void fill_matrix(void) {
  for (int column = 0; column < columns; ++column) {
    for (int k = 0; k < each; ++k) matrix[column][k] = 100 * column - (rank * each + k + 1);
    RTOp_sub_vector(rank * each, each, matrix[column], 1, &views[column]);
  }
}

static void check_objects_without_entries(void) {
  struct RTOp_RTOp ramp = construct(&ramp_vtbl);
  RTOp_ReductTarget none = &ramp;
  EXPECT(RTOp_reduct_obj_create(&ramp, &none) == 0 && none == RTOp_REDUCT_OBJ_NULL);
  EXPECT(RTOp_reduct_obj_reinit(&ramp, none) == 0 && RTOp_reduce_reduct_objs(&ramp, none, none) == 0);
  EXPECT(RTOp_load_reduct_obj_state(&ramp, 0, NULL, 0, NULL, 0, NULL, none) == 0);
  EXPECT(RTOp_extract_reduct_obj_state(&ramp, none, 0, NULL, 0, NULL, 0, NULL) == 0);
  *(struct RTOp_value_value_type*)ramp.obj_data = (struct RTOp_value_value_type){1, 2};

  static double z[5000]; /* more than one block of a fused pass */
  struct RTOp_MutableSubVector target;
  RTOp_mutable_sub_vector(10, 2, z + 1, -1, &target);
  EXPECT(RTOp_apply_op(&ramp, 0, views, 1, &target, none) == 0 && z[1] == 23 && z[0] == 25);
  RTOp_mutable_sub_vector(0, 5000, z, 1, &target);
  const colltool_rtop_step steps[] = {{&ramp, 0, NULL, 1, &target, none}, {&ramp, 0, NULL, 1, &target, none}};
  if (rank == 0) { /* alone, since nothing is sent */
    EXPECT(colltool_rtop_apply(2, steps, MPI_COMM_WORLD) == 0 && z[4999] == 10001);
    z[7] = 0;
    EXPECT(RTOp_MPI_apply_op(MPI_COMM_WORLD, &ramp, -1, 1, 0, NULL, 1, &target, NULL) == 0 && z[7] == 17);
  }
  RTOp_mutable_sub_vector_null(&target);
  EXPECT(target.sub_dim == 0 && target.values == NULL &&
         RTOp_apply_op(&ramp, 0, NULL, 1, &target, none) == 0);
  destroy(&ramp);
}

static void check_parameters_through_registry(void) {
  char name[RTOp_MAX_REDUCT_TRANS_OP_CLASS_NAME + 1];
  const double line[2] = {3, 4};
  double back[2];
  struct RTOp_RTOp op;
  EXPECT(RTOp_Server_add_op_name_vtbl("ramp", &ramp_vtbl) == 0 &&
         RTOp_Server_lookup_op_name(&ramp_vtbl, name) == 0);
  EXPECT(RTOp_Server_construct_op(name, 1, line, 0, NULL, 0, NULL, &op) == RTOp_ERR_INVALID_COUNTS);
  EXPECT(RTOp_Server_construct_op(name, 2, line, 0, NULL, 0, NULL, &op) == 0);
  EXPECT(((struct RTOp_value_value_type*)op.obj_data)->value2 == 4);
  EXPECT(RTOp_extract_op_state(&op, 2, back, 0, NULL, 0, NULL) == 0 && back[0] == 3 &&
         RTOp_free_op(&op) == 0);
  EXPECT(RTOp_Server_add_op_name_vtbl("peak", &peak_vtbl) == 0);
  EXPECT(RTOp_Server_construct_op("peak", 0, NULL, 0, NULL, 0, NULL, &op) == 0 && op.obj_data == NULL);

  /* The type of parameters needs no functions to reset and free them. */
  struct RTOp_obj_type_vtbl_t type = RTOp_obj_value_value_vtbl;
  type.obj_reinit = NULL;
  type.obj_free = NULL;
  const struct RTOp_RTOp_vtbl_t kind = {&type};
  const struct RTOp_RTOp borrowed = {(void*)line, &kind};
  EXPECT(RTOp_extract_op_state(&borrowed, 2, back, 0, NULL, 0, NULL) == 0 && back[1] == 4);
}

static void check_serial(void) {
  double x[] = {1, 9, 2, 9, INFINITY, 9, 4, 9, NAN, 9}, z[6] = {0};
  const double* inputs[] = {x};
  double* targets[] = {z};
  const ptrdiff_t two[] = {2}, one[] = {1};
  struct RTOp_RTOp last = construct(&last_above_vtbl);
  struct RTOp_value_index_type found = {0, 0};
  EXPECT(RTOp_apply_op_serial(5, 1, inputs, two, 0, NULL, NULL, 2, 2, 10, &last, &found) == 0);
  EXPECT(found.value == 2 && found.index == 11);
  EXPECT(RTOp_apply_op_serial(5, 1, inputs, two, 0, NULL, NULL, 2, 0, 10, &last, &found) == 0);
  EXPECT(found.value == 4 && found.index == 13);
  const RTOp_index_type bad[][3] = {{0, 1, 0},  {7, 0, 0},  {2, 5, 0},
                                    {1, -1, 0}, {1, 0, -1}, {1, 0, INT64_MAX}};
  for (int i = 0; i < 6; ++i)
    EXPECT(RTOp_apply_op_serial(5, 1, inputs, two, 0, NULL, NULL, bad[i][0], bad[i][1], bad[i][2], &last,
                                &found) == -1);
  EXPECT(RTOp_apply_op_serial(5, 1, inputs, NULL, 0, NULL, NULL, 1, 0, 0, &last, &found) == -1);
  EXPECT(RTOp_apply_op_serial(5, 1, inputs, two, 0, NULL, NULL, 1, 0, 0, &last, NULL) == -1);
  destroy(&last);

  const RTOp_index_type indexes[] = {11, 0, 13};
  struct RTOp_SparseSubVector sparse;
  struct RTOp_SubVector dense;
  const struct RTOp_RTOp scatter = {&sparse, &scatter_vtbl};
  RTOp_sparse_sub_vector(3, 3, 2, x, 2, indexes, 2, -10, 1, &sparse);
  EXPECT(RTOp_apply_op_serial(6, 0, NULL, NULL, 1, targets, one, 1, 0, 0, &scatter, NULL) == 0);
  RTOp_sub_vector(1, 2, x + 1, 2, &dense);
  RTOp_sparse_sub_vector_from_dense(&dense, &sparse);
  EXPECT(RTOp_apply_op_serial(6, 0, NULL, NULL, 1, targets, one, 1, 0, 0, &scatter, NULL) == 0);
  EXPECT(z[0] == 0 && z[1] == 9 && z[2] == 9 && z[3] == 1 && z[4] == 0 && z[5] == 2);
  RTOp_sparse_sub_vector_null(&sparse);
  RTOp_sub_vector_null(&dense);
  EXPECT(sparse.sub_nz == 0 && sparse.values == NULL && dense.global_offset == 0 && dense.values == NULL);
}

static void check_helpers(void) {
  const double values[] = {RTOp_pos_nan, RTOp_neg_nan, RTOp_pos_inf, RTOp_neg_inf, 1e308, -0.0};
  for (int i = 0; i < 6; ++i) {
    EXPECT(RTOp_is_nan(values[i]) == (i < 2) && RTOp_is_inf(values[i]) == (i / 2 == 1));
    EXPECT(!signbit(values[i]) == (i % 2 == 0));
  }
  /* A rank has the elements 5 to 8 of 12. Each row has first_ele, sub_dim, and the three results. */
  const RTOp_index_type rows[][5] = {{1, 0, 1, 4, 104}, {6, 2, 2, 2, 100}, {3, 3, 1, 1, 102},
                                     {8, 0, 4, 1, 100}, {1, 4, 0, 0, 0},   {9, 0, 0, 0, 0},
                                     {0, 9, 0, 0, 0}};
  for (int i = 0; i < 7; ++i) {
    RTOp_index_type found[3] = {-1, -1, -1};
    RTOp_parallel_calc_overlap(12, 4, 4, rows[i][0], rows[i][1], 100, &found[0], &found[1], &found[2]);
    EXPECT(memcmp(found, &rows[i][2], sizeof found) == 0);
  }
}

static void check_roots(void) {
  const struct RTOp_RTOp trough = {NULL, &trough_vtbl};
  RTOp_ReductTarget objects[columns];
  for (int root = -1; root < ranks; ++root) {
    create_all(&trough, objects);
    const int gets = root < 0 || root == rank;
    /* Other ranks give no objects, or keep theirs as they are. */
    EXPECT(RTOp_MPI_apply_op(MPI_COMM_WORLD, &trough, root, columns, 1, views, 0, NULL,
                             gets || root == 0 ? objects : NULL) == 0);
    for (int column = 0; column < columns; ++column)
      EXPECT(value_of(objects[column]) == (gets ? 100 * column - each * ranks : 1e300));
    free_all(&trough, objects);
  }
  create_all(&trough, objects);
  EXPECT(RTOp_MPI_apply_op(MPI_COMM_WORLD, &trough, ranks, 1, 1, views, 0, NULL, objects) == -1);
  EXPECT(RTOp_MPI_apply_op(MPI_COMM_WORLD, &trough, 0, 1, 1, views, 0, NULL, NULL) == -1);
  EXPECT(RTOp_MPI_apply_op(MPI_COMM_WORLD, &trough, 0, 1, rank == ranks - 1 ? 2 : 1, views, 0, NULL,
                           objects) == -2);
  EXPECT(value_of(objects[0]) == 1e300);
  EXPECT(RTOp_MPI_apply_op(MPI_COMM_NULL, &trough, 5, columns, 1, views, 0, NULL, objects) == 0);
  EXPECT(value_of(objects[2]) == 200 - each * (rank + 1));
  free_all(&trough, objects);
}

/* Ranges of elements, also such of which a rank has none. The objects accumulate. */
static void check_ranges(void) {
  const int all = each * ranks;
  const double* inputs[] = {matrix[0], &matrix[1][0]};
  const ptrdiff_t strides[] = {1, 1}, leading[] = {each, 0};
  const struct RTOp_RTOp product = {NULL, &product_vtbl}, peak = {NULL, &peak_vtbl};
  RTOp_ReductTarget sums[columns], peaks[columns];
  double expected = 0;
  create_all(&product, sums);
  create_all(&peak, peaks);
  for (int first = 1; first <= all; first += 3) {
    for (int length = 0; first + length - 1 <= all; length += 3) {
      for (int i = first; i < (length > 0 ? first + length : all + 1); ++i) expected += (200 - i) * (100 - i);
      EXPECT(RTOp_apply_op_mpi(MPI_COMM_WORLD, all, each, rank * each, columns, 2, inputs, strides, leading,
                               0, NULL, NULL, NULL, first, length, 0, &product, sums) == 0);
      EXPECT(value_of(sums[2]) == expected);
    }
    EXPECT(RTOp_reduct_obj_reinit(&peak, peaks[0]) == 0);
    EXPECT(RTOp_apply_op_mpi(MPI_COMM_WORLD, all, each, rank * each, 1, 1, inputs, strides, NULL, 0, NULL,
                             NULL, NULL, first, 1, 0, &peak, peaks) == 0);
    EXPECT(value_of(peaks[0]) == -first);
  }
  EXPECT(RTOp_apply_op_mpi(MPI_COMM_WORLD, all, rank == 0 ? -1 : each, rank * each, 1, 2, inputs, strides,
                           NULL, 0, NULL, NULL, NULL, 1, 0, 0, &product, sums) == -1);
  free_all(&product, sums);
  free_all(&peak, peaks);

  double z[2][each] = {{0}};
  double* targets[] = {&z[0][each - 1]};
  const ptrdiff_t backwards[] = {-1};
  struct RTOp_value_value_type line = {0, 1};
  const struct RTOp_RTOp ramp = {&line, &ramp_vtbl};
  EXPECT(RTOp_apply_op_mpi(MPI_COMM_WORLD, all, each, rank * each, 2, 0, NULL, NULL, NULL, 1, targets,
                           backwards, leading, 2, all - 2, 50, &ramp, NULL) == 0);
  for (int k = 0; k < 2 * each; ++k) {
    const int i = rank * each + each - k % each;
    EXPECT(z[k / each][k % each] == (i == 1 || i == all ? 0 : 49 + i));
  }
}

/* The callback under plain MPI must give what the driver gives. Returns the packed result of the last column.
 */
static const double* reduce_both_ways(const struct RTOp_RTOp* op) {
  static double by_driver[columns * 8], by_hand[columns * 8];
  int counts[3], blocks, lengths[RTOp_NUM_DATA_TYPES];
  MPI_Aint places[RTOp_NUM_DATA_TYPES], lower, extent;
  RTOp_Datatype members[RTOp_NUM_DATA_TYPES], type;
  EXPECT(RTOp_get_reduct_type_num_entries(op, &counts[0], &counts[1], &counts[2]) == 0);
  RTOp_MPI_type_signature(counts[0], counts[1], counts[2], &blocks, lengths, places, members);
  EXPECT(blocks == 1 + (counts[1] > 0) + (counts[2] > 0) && members[0] == RTOpMPI_VALUE_TYPE);
  MPI_Type_create_struct(blocks, lengths, places, members, &type);
  MPI_Type_commit(&type);
  MPI_Type_get_extent(type, &lower, &extent);
  int size;
  MPI_Type_size(type, &size);
  EXPECT(size == 8 * (3 + counts[0] + counts[1]) + counts[2]);

  memset(by_driver, 0, sizeof by_driver);
  memset(by_hand, 0, sizeof by_hand);
  for (int is_local = 0; is_local < 2; ++is_local) {
    RTOp_ReductTarget objects[columns];
    create_all(op, objects);
    EXPECT(RTOp_MPI_apply_op(is_local ? MPI_COMM_NULL : MPI_COMM_WORLD, op, -1, columns, 1, views, 0, NULL,
                             objects) == 0);
    for (int column = 0; column < columns; ++column)
      EXPECT(RTOp_extract_reduct_obj_ext_state(op, objects[column], counts[0], counts[1], counts[2],
                                               (is_local ? by_hand : by_driver) + column * extent / 8) == 0);
    free_all(op, objects);
  }
  RTOp_reduct_op_func_ptr_t callback;
  MPI_Op merge;
  EXPECT(RTOp_get_reduct_op(op, &callback) == 0);
  MPI_Op_create(callback, 1, &merge);
  MPI_Allreduce(MPI_IN_PLACE, by_hand, columns, type, merge, MPI_COMM_WORLD);
  for (int column = 0; column < columns; ++column)
    EXPECT(memcmp(by_hand + column * extent / 8, by_driver + column * extent / 8, size) == 0);
  MPI_Op_free(&merge);
  MPI_Type_free(&type);
  return by_hand + (columns - 1) * extent / 8 + 3;
}

static void check_callbacks(void) {
  const int all = each * ranks;
  double bound = 100 - all + 0.5;
  RTOp_index_type teeth = 2;
  EXPECT(*reduce_both_ways(&(struct RTOp_RTOp){NULL, &peak_vtbl}) == 199);
  EXPECT(*reduce_both_ways(&(struct RTOp_RTOp){NULL, &trough_vtbl}) == 200 - all);
  EXPECT(*reduce_both_ways(&(struct RTOp_RTOp){&bound, &last_above_vtbl}) == 200 - all);
  EXPECT(reduce_both_ways(&(struct RTOp_RTOp){&teeth, &comb_vtbl})[1] == 100 * all - all * all / 4.0);
  EXPECT(*reduce_both_ways(&(struct RTOp_RTOp){NULL, &census_vtbl}) == 200 * all - all * (all + 1) / 2.0);

  RTOp_reduct_op_func_ptr_t add;
  double in[] = {1, 0, 0, 2, 1, 0, 0, 30}, inout[] = {1, 0, 0, 5, 1, 0, 0, 40};
  int length = 2;
  EXPECT(RTOp_get_reduct_op(&(struct RTOp_RTOp){NULL, &product_vtbl}, &add) == 0);
  add(in, inout, &length, NULL);
  EXPECT(inout[3] == 7 && inout[7] == 70);
}

int main(int argc, char** argv) {
  check_serial(); /* which needs no MPI */
  check_helpers();
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  RTOp_MPI_apply_op_print_timings = 1;
  fill_matrix();
  check_objects_without_entries();
  check_parameters_through_registry();
  check_roots();
  check_ranges();
  check_callbacks();
  if (rank == 0) puts("all correct");
  return MPI_Finalize();
}
