/* The large-count functions for an MPI that lacks them. Programs probe for these names and find ours, so they
 * must work, also where the core does not serve. Each narrows its counts and calls the int form. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <boost/preprocessor/seq/for_each.hpp>

#include "core.h"
#include "functions.h"
#include "kept_arrays.h"

#define ENUMERATE(ID, Name, name) CALL_##ID,
enum call_kind { COLLTOOL_COLLECTIVES_WITH_DATA(ENUMERATE) CALL_POINT_TO_POINT, CALL_ON_FILE };

/* MPICH's family and Open MPI agree on these, or leave the other's value unused. */
enum { error_class_count = 2 };
static bool is_in_place(word buffer) { return buffer == 1 || buffer == (word)-1; }
static bool is_mpi_root(int root) { return root == -3 || root == -4; }

/* A handle is an int or a pointer. No pointer has this as its second half. */
static const uint32_t unwritten_half = UINT32_MAX;

struct call {
  const char* name;
  enum call_kind kind;
  word send, send_count, send_counts, send_displs, send_type, send_types, destination, send_tag;
  word recv, recv_count, recv_counts, recv_displs, recv_type, recv_types, source, recv_tag;
  word send_offsets, recv_offsets, op, root, comm, info, request, status, file, offset;

  int* arrays;            /* all the narrowed ones */
  void* programs_request; /* while `request` points to `handle` */
  _Alignas(void*) uint32_t handle[2];
};

/* Which arguments MPI reads on this rank. The others may hold anything. */
struct role {
  bool sends, receives;
  int sent_blocks, received_blocks; /* the lengths of the arrays */
};

enum helper {
  COMM_TEST_INTER,
  COMM_RANK,
  COMM_SIZE,
  COMM_REMOTE_SIZE,
  COMM_CALL_ERRHANDLER,
  TOPO_TEST,
  CARTDIM_GET,
  GRAPH_NEIGHBORS_COUNT,
  DIST_GRAPH_NEIGHBORS_COUNT,
  HELPER_COUNT
};

/* Stubs have no PMPI_ names, and may lack the function: then this does nothing. */
static int call_with_three(enum helper helper, word comm, word first, word second, word third) {
  static const char* const names[] = {
      "PMPI_Comm_test_inter",           "PMPI_Comm_rank", "PMPI_Comm_size",   "PMPI_Comm_remote_size",
      "PMPI_Comm_call_errhandler",      "PMPI_Topo_test", "PMPI_Cartdim_get", "PMPI_Graph_neighbors_count",
      "PMPI_Dist_graph_neighbors_count"};
  static void* known[HELPER_COUNT];
  void* function = __atomic_load_n(&known[helper], __ATOMIC_RELAXED);
  if (function == NULL) function = any_definition(names[helper]);
  if (function == NULL) function = any_definition(names[helper] + 1);
  __atomic_store_n(&known[helper], function, __ATOMIC_RELAXED);
  return function != NULL ? ((int (*)(word, word, word, word))function)(comm, first, second, third) : 0;
}

static int call_helper(enum helper helper, word comm, word argument) {
  return call_with_three(helper, comm, argument, 0, 0);
}

static int count_neighbors(word comm, int rank, struct role* role) {
  /* Both families number a distributed graph 3, and the other two kinds in opposite ways. */
  const int cartesian = any_definition("ompi_mpi_comm_world") != NULL ? 1 : 2, graph = 3 - cartesian;
  int kind = 0, in = 0, out = 0, is_weighted = 0;
  int code = call_helper(TOPO_TEST, comm, (word)&kind);
  if (kind == cartesian) {
    code = call_helper(CARTDIM_GET, comm, (word)&in);
    out = in *= 2;
  } else if (kind == graph) {
    code = call_with_three(GRAPH_NEIGHBORS_COUNT, comm, (word)rank, (word)&in, 0);
    out = in;
  } else if (kind == 3) {
    code = call_with_three(DIST_GRAPH_NEIGHBORS_COUNT, comm, (word)&in, (word)&out, (word)&is_weighted);
  }
  *role = (struct role){true, true, out, in};
  return code;
}

static int find_role(const struct call* call, struct role* role) {
  int is_inter = 0, rank = 0, blocks = 1;
  int code = call_helper(COMM_TEST_INTER, call->comm, (word)&is_inter);
  if (code == 0) code = call_helper(COMM_RANK, call->comm, (word)&rank);
  if (code == 0 && call->kind >= CALL_NEIGHBOR_ALLGATHER && call->kind <= CALL_NEIGHBOR_ALLTOALLW)
    return count_neighbors(call->comm, rank, role);
  const bool counts_remote_ranks = is_inter && call->kind != CALL_REDUCE_SCATTER;
  if (code == 0)
    code = call_helper(counts_remote_ranks ? COMM_REMOTE_SIZE : COMM_SIZE, call->comm, (word)&blocks);
  const int root = (int)call->root;
  const bool is_root = is_inter ? is_mpi_root(root) : root == rank;
  const bool has_own_block = !is_inter || root >= 0;
  switch (call->kind) {
    case CALL_GATHER:
    case CALL_GATHERV:
      *role = (struct role){has_own_block && !is_in_place(call->send), is_root, blocks, blocks};
      break;
    case CALL_SCATTER:
    case CALL_SCATTERV:
      *role = (struct role){is_root, has_own_block && !is_in_place(call->recv), blocks, blocks};
      break;
    default: *role = (struct role){!is_in_place(call->send), is_root || has_own_block, blocks, blocks};
  }
  return code;
}

static bool fits_int(int64_t value) { return value >= INT_MIN && value <= INT_MAX; }

static bool narrow_count(word* count, bool is_read) {
  if (!is_read && !fits_int((int64_t)*count)) *count = 0;
  return fits_int((int64_t)*count);
}

/* A null array stays null, for MPI to refuse. Nothing lies at the displacement of an empty block. */
static bool narrow_blocks(word* counts, word* displs, bool are_read, int blocks, int* narrowed) {
  const int64_t* wide_counts = are_read ? (const int64_t*)*counts : NULL;
  const int64_t* wide_displs = are_read ? (const int64_t*)*displs : NULL;
  *counts = wide_counts != NULL ? (word)narrowed : 0;
  *displs = wide_displs != NULL ? (word)(narrowed + blocks) : 0;
  for (int block = 0; wide_counts != NULL && block < blocks; ++block) {
    const int64_t count = wide_counts[block], displ = wide_displs != NULL ? wide_displs[block] : 0;
    if (!fits_int(count) || (count != 0 && !fits_int(displ))) return false;
    narrowed[block] = (int)count;
    narrowed[blocks + block] = fits_int(displ) ? (int)displ : 0;
  }
  return true;
}

static int refuse(struct call* call, const char* reason) {
  free(call->arrays);
  fprintf(stderr, "colltool: error: this MPI library has no %s_c, and %s\n", call->name, reason);
  if (call->kind != CALL_ON_FILE) call_helper(COMM_CALL_ERRHANDLER, call->comm, error_class_count);
  return error_class_count;
}

/* Returns MPI's error code. */
static int narrow(struct call* call) {
  const bool has_arrays =
      (call->send_counts | call->send_displs | call->recv_counts | call->recv_displs) != 0;
  if (!has_arrays && fits_int((int64_t)call->send_count) && fits_int((int64_t)call->recv_count)) return 0;
  struct role role = {true, true, 0, 0};
  const int code = call->kind != CALL_ON_FILE ? find_role(call, &role) : 0;
  if (code != 0) return code;
  const size_t side_length = 2 * (size_t)role.sent_blocks;
  call->arrays = calloc(side_length + 2 * (size_t)role.received_blocks + 1, sizeof *call->arrays);
  if (call->arrays == NULL) return refuse(call, "there is no memory to convert the counts");
  if (!narrow_count(&call->send_count, role.sends) || !narrow_count(&call->recv_count, role.receives) ||
      !narrow_blocks(&call->send_counts, &call->send_displs, role.sends, role.sent_blocks, call->arrays) ||
      !narrow_blocks(&call->recv_counts, &call->recv_displs, role.receives, role.received_blocks,
                     call->arrays + side_length)) {
    return refuse(call,
                  "a count or displacement does not fit an int; use a larger datatype, or an MPI 4 library");
  }
  if (call->request == 0) return 0;
  call->programs_request = (void*)call->request;
  memcpy(call->handle, call->programs_request, sizeof call->handle[0]);
  call->handle[1] = unwritten_half;
  call->request = (word)call->handle;
  return 0;
}

static int finish(struct call* call, int code) {
  if (call->programs_request != NULL) {
    const size_t halves = call->handle[1] == unwritten_half ? 1 : 2;
    memcpy(call->programs_request, call->handle, halves * sizeof call->handle[0]);
  }
  if (call->programs_request != NULL && code == 0) {
    keep_arrays((uint64_t)call->handle[1] << 32 | call->handle[0], call->arrays);
  } else {
    free(call->arrays);
  }
  return code;
}

#define STORE(step, call, member) call.member = member;
#define AS_MEMBER(step, call, member) call.member
#define LARGE_COUNT_FORM(function, ID, parameters)                                                        \
  int narrow_##function(DECLARED(parameters)) {                                                           \
    struct call call = {.name = #function, .kind = CALL_##ID};                                            \
    BOOST_PP_SEQ_FOR_EACH(STORE, call, parameters)                                                        \
    const int code = narrow(&call);                                                                       \
    if (code != 0) return code;                                                                           \
    return finish(&call, to_mpi_##function(PASSED(BOOST_PP_SEQ_TRANSFORM(AS_MEMBER, call, parameters)))); \
  }
LARGE_COUNT_FORMS
#undef LARGE_COUNT_FORM
