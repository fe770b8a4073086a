/* The C interface with nothing but the host MPI: the callback under MPI_Reduce and MPI_Allreduce. */
#include <RTOp.h>
#include <stdlib.h>

#include "expect.h"

/* An operator written in C, whose flat object packs into 43 bytes. */
struct tally {
  RTOp_value_type total;
  RTOp_index_type count;
  RTOp_char_type marks[3];
};

static int count_entries(const struct RTOp_obj_type_vtbl_t* vtbl, const void* data, int* values, int* indexes,
                         int* chars) {
  (void)vtbl, (void)data;
  *values = *indexes = 1;
  *chars = 3;
  return 0;
}

static int merge_tallies(const struct RTOp_RTOp_vtbl_t* vtbl, const void* data, void* in, void* inout) {
  (void)vtbl, (void)data;
  const struct tally* from = in;
  struct tally* to = inout;
  to->total += from->total;
  to->count += from->count;
  for (int i = 0; i < 3; ++i) to->marks[i] += from->marks[i];
  return 0;
}

static const struct RTOp_obj_type_vtbl_t tally_type = {.get_obj_type_num_entries = count_entries};
static const struct RTOp_RTOp_vtbl_t tally_table = {
    .reduct_vtbl = &tally_type, .op_name = "tally", .reduce_reduct_objs = merge_tallies};
static const struct RTOp_RTOp tally = {NULL, &tally_table};

static void tally_callback(void* in, void* inout, int* length, RTOp_Datatype* datatype) {
  (void)datatype;
  RTOp_reduce_reduct_objs_ext(&tally, in, inout, *length);
}

static int rank, ranks;

/* Reduces to `root`, or to all if it is negative, with the struct datatype of the specification. */
static void reduce_packed(const struct RTOp_RTOp* op, RTOp_reduct_op_func_ptr_t callback, const char* in,
                          char* out, int length, int root) {
  int counts[3];
  size_t extent = 0;
  EXPECT(RTOp_get_reduct_type_num_entries(op, &counts[0], &counts[1], &counts[2]) == 0);
  EXPECT(RTOp_get_reduct_ext_size(op, NULL, &extent) == 0);
  counts[0] += 3;
  const MPI_Aint places[3] = {0, 8 * counts[0], 8 * (counts[0] + counts[1])};
  const MPI_Datatype members[3] = {MPI_DOUBLE, MPI_INT64_T, MPI_CHAR};
  MPI_Datatype type;
  MPI_Type_create_struct(3, counts, places, members, &type);
  MPI_Type_commit(&type);
  MPI_Aint lower, host_extent;
  MPI_Type_get_extent(type, &lower, &host_extent);
  EXPECT(host_extent == (MPI_Aint)extent);
  MPI_Op merge;
  MPI_Op_create(callback, 1, &merge);
  if (root < 0) {
    MPI_Allreduce(in, out, length, type, merge, MPI_COMM_WORLD);
  } else {
    MPI_Reduce(in, out, length, type, merge, root, MPI_COMM_WORLD);
  }
  MPI_Op_free(&merge);
  MPI_Type_free(&type);
}

static void check_tallies(int length, int root) {
  char* in = calloc(48 * length - 5, 1);
  char* out = calloc(48 * length - 5, 1);
  for (int i = 0; i < length; ++i) {
    struct tally own = {i, rank + 1, {1, 0, 2}};
    EXPECT(RTOp_extract_reduct_obj_ext_state(&tally, &own, 1, 1, 3, in + 48 * i) == 0);
  }
  reduce_packed(&tally, tally_callback, in, out, length, root);
  for (int i = 0; i < length && (root < 0 || root == rank); ++i) {
    struct tally all;
    EXPECT(RTOp_load_reduct_obj_ext_state(&tally, out + 48 * i, &all) == 0);
    EXPECT(all.total == i * ranks && all.count == ranks * (ranks + 1) / 2 && all.marks[2] == 2 * ranks);
  }
  free(in);
  free(out);
}

/* Object i has its maximum on rank i % ranks. */
static void check_maxima(int length, int root) {
  struct RTOp_RTOp op;
  RTOp_ReductTarget object;
  RTOp_reduct_op_func_ptr_t callback;
  EXPECT(RTOp_Server_construct_op("max_index", 0, NULL, 0, NULL, 0, NULL, &op) == 0);
  EXPECT(RTOp_reduct_obj_create(&op, &object) == 0 && RTOp_get_reduct_op(&op, &callback) == 0);
  char* in = malloc(40 * length);
  char* out = malloc(40 * length);
  for (int i = 0; i < length; ++i) {
    const double values[2] = {-2, i % ranks == rank ? i : -1};
    const struct RTOp_SubVector chunk = {2 * rank, 2, values, 1};
    EXPECT(RTOp_reduct_obj_reinit(&op, object) == 0 && RTOp_apply_op(&op, 1, &chunk, 0, NULL, object) == 0);
    EXPECT(RTOp_extract_reduct_obj_ext_state(&op, object, 1, 1, 0, in + 40 * i) == 0);
  }
  reduce_packed(&op, callback, in, out, length, root);
  for (int i = 0; i < length && (root < 0 || root == rank); ++i) {
    double value;
    RTOp_index_type index;
    EXPECT(RTOp_load_reduct_obj_ext_state(&op, out + 40 * i, object) == 0);
    EXPECT(RTOp_extract_reduct_obj_state(&op, object, 1, &value, 1, &index, 0, NULL) == 0);
    EXPECT(value == i && index == 2 * (i % ranks) + 2);
  }
  free(in);
  free(out);
  RTOp_reduct_obj_free(&op, &object);
  RTOp_free_op(&op);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int lengths[] = {1, 3, 5000};
  for (int i = 0; i < 6; ++i) {
    check_tallies(lengths[i / 2], i % 2 == 0 ? -1 : ranks - 1);
    check_maxima(lengths[i / 2], i % 2 == 0 ? -1 : ranks - 1);
  }
  if (rank == 0) puts("all correct");
  MPI_Finalize();
  return 0;
}
