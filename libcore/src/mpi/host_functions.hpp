// The MPI functions that colltool calls. Whoever expands these lists defines COLLTOOL_HOST_FUNCTION(name).
#pragma once

#include <mpi.h>

#include "base/signatures.h"

// clang-format off
#define COLLTOOL_INT_FORMS(ID, Name, name) COLLTOOL_HOST_FUNCTION(Name) COLLTOOL_HOST_FUNCTION(I##name)
#define COLLTOOL_WIDE_FORMS(ID, Name, name) \
  COLLTOOL_HOST_FUNCTION(Name##_c) COLLTOOL_HOST_FUNCTION(I##name##_c) COLLTOOL_HOST_FUNCTION(Name##_init_c)

#define COLLTOOL_HOST_FUNCTIONS(X) COLLTOOL_COLLECTIVES(COLLTOOL_INT_FORMS) \
  X(Abort) X(Cancel) X(Cart_create) X(Cart_sub) X(Comm_call_errhandler) X(Comm_create) X(Comm_create_group) \
  X(Comm_create_keyval) X(Comm_delete_attr) X(Comm_disconnect) X(Comm_dup) X(Comm_dup_with_info) \
  X(Comm_free) X(Comm_free_keyval) X(Comm_get_attr) X(Comm_get_errhandler) X(Comm_get_parent) X(Comm_group) \
  X(Comm_rank) X(Comm_remote_size) X(Comm_set_attr) X(Comm_set_errhandler) X(Comm_size) X(Comm_spawn) \
  X(Comm_split) X(Comm_split_type) X(Comm_test_inter) X(Dist_graph_create) X(Dist_graph_create_adjacent) \
  X(Errhandler_free) X(Error_class) X(Error_string) X(Finalize) X(Finalized) X(Get_count) \
  X(Get_library_version) X(Get_processor_name) X(Graph_create) X(Grequest_complete) X(Group_free) \
  X(Group_incl) X(Group_size) X(Group_translate_ranks) X(Improbe) X(Info_create) X(Info_free) X(Info_get) \
  X(Info_get_nkeys) X(Info_get_nthkey) X(Info_set) X(Init) X(Init_thread) X(Initialized) X(Intercomm_merge) \
  X(Iprobe) X(Irecv) X(Isend) X(Issend) X(Mprobe) X(Op_commutative) X(Op_create) X(Op_free) X(Pack) \
  X(Pack_size) X(Probe) X(Query_thread) X(Recv) X(Reduce_local) X(Request_free) X(Request_get_status) \
  X(Send) X(Sendrecv) X(Ssend) X(Start) X(Status_set_cancelled) X(Status_set_elements) X(Test) X(Testall) \
  X(Testany) X(Testsome) X(Type_commit) X(Type_contiguous) X(Type_create_hindexed) X(Type_create_keyval) \
  X(Type_create_struct) X(Type_free) X(Type_get_attr) X(Type_get_contents) X(Type_get_envelope) \
  X(Type_get_extent_x) X(Type_get_true_extent_x) X(Type_set_attr) X(Type_size_x) X(Unpack) X(Wait) \
  X(Waitall) X(Waitany) X(Waitsome)

#if MPI_VERSION >= 4
#define COLLTOOL_HOST_FUNCTIONS_OF_MPI_4(X) COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_WIDE_FORMS) \
  X(Barrier_init) X(Irecv_c) X(Isend_c) X(Issend_c) X(Recv_c) X(Send_c) X(Sendrecv_c) X(Ssend_c) \
  X(Type_get_contents_c) X(Type_get_envelope_c)
#else
#define COLLTOOL_HOST_FUNCTIONS_OF_MPI_4(X)
#endif
// clang-format on
