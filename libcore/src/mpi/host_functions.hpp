// The MPI functions that colltool calls.
#pragma once

#include <mpi.h>

// clang-format off
#define COLLTOOL_HOST_FUNCTIONS(X) \
  X(Abort) X(Allgather) X(Allgatherv) X(Allreduce) X(Alltoall) X(Alltoallv) X(Alltoallw) X(Barrier) \
  X(Bcast) X(Cancel) X(Cart_create) X(Cart_sub) X(Comm_call_errhandler) X(Comm_create) \
  X(Comm_create_group) X(Comm_create_keyval) X(Comm_disconnect) X(Comm_dup) X(Comm_dup_with_info) \
  X(Comm_free) X(Comm_free_keyval) X(Comm_get_attr) X(Comm_get_errhandler) X(Comm_get_parent) \
  X(Comm_group) X(Comm_rank) X(Comm_remote_size) X(Comm_set_attr) X(Comm_set_errhandler) X(Comm_size) \
  X(Comm_spawn) X(Comm_split) X(Comm_split_type) X(Comm_test_inter) X(Dist_graph_create) \
  X(Dist_graph_create_adjacent) X(Errhandler_free) X(Error_string) X(Exscan) X(Finalize) X(Finalized) \
  X(Gather) X(Gatherv) X(Get_count) X(Get_library_version) X(Get_processor_name) X(Graph_create) \
  X(Grequest_complete) X(Group_free) X(Group_incl) X(Group_translate_ranks) X(Iallgather) X(Iallgatherv) \
  X(Iallreduce) X(Ialltoall) X(Ialltoallv) X(Ialltoallw) X(Ibarrier) X(Ibcast) X(Iexscan) X(Igather) \
  X(Igatherv) X(Improbe) X(Info_create) X(Info_free) X(Info_get) X(Info_get_nkeys) X(Info_get_nthkey) \
  X(Info_set) X(Init) X(Init_thread) X(Initialized) X(Intercomm_merge) X(Iprobe) X(Irecv) X(Ireduce) \
  X(Ireduce_scatter) X(Ireduce_scatter_block) X(Iscan) X(Iscatter) X(Iscatterv) X(Isend) X(Issend) \
  X(Mprobe) X(Op_commutative) X(Op_create) X(Op_free) X(Pack) X(Probe) X(Query_thread) X(Recv) X(Reduce) \
  X(Reduce_local) X(Reduce_scatter) X(Reduce_scatter_block) X(Request_free) X(Request_get_status) X(Scan) \
  X(Scatter) X(Scatterv) X(Send) X(Sendrecv) X(Ssend) X(Start) X(Status_set_cancelled) \
  X(Status_set_elements) X(Test) X(Testall) X(Testany) X(Testsome) X(Type_commit) X(Type_contiguous) \
  X(Type_create_hindexed) X(Type_create_keyval) X(Type_create_struct) X(Type_free) X(Type_get_attr) \
  X(Type_get_contents) X(Type_get_envelope) X(Type_get_extent_x) X(Type_get_true_extent_x) \
  X(Type_set_attr) X(Type_size_x) X(Unpack) X(Wait) X(Waitall) X(Waitany) X(Waitsome) X(Pack_size)

#if MPI_VERSION >= 4
#define COLLTOOL_HOST_FUNCTIONS_OF_MPI_4(X) \
  X(Allgather_c) X(Allgather_init_c) X(Allgatherv_c) X(Allgatherv_init_c) X(Allreduce_c) \
  X(Allreduce_init_c) X(Alltoall_c) X(Alltoall_init_c) X(Alltoallv_c) X(Alltoallv_init_c) X(Alltoallw_c) \
  X(Alltoallw_init_c) X(Barrier_init) X(Bcast_c) X(Bcast_init_c) X(Exscan_c) X(Exscan_init_c) X(Gather_c) \
  X(Gather_init_c) X(Gatherv_c) X(Gatherv_init_c) X(Iallgather_c) X(Iallgatherv_c) X(Iallreduce_c) \
  X(Ialltoall_c) X(Ialltoallv_c) X(Ialltoallw_c) X(Ibcast_c) X(Iexscan_c) X(Igather_c) X(Igatherv_c) \
  X(Irecv_c) X(Ireduce_c) X(Ireduce_scatter_block_c) X(Ireduce_scatter_c) X(Iscan_c) X(Iscatter_c) \
  X(Iscatterv_c) X(Isend_c) X(Issend_c) X(Recv_c) X(Reduce_c) X(Reduce_init_c) \
  X(Reduce_scatter_block_c) X(Reduce_scatter_block_init_c) X(Reduce_scatter_c) X(Reduce_scatter_init_c) \
  X(Scan_c) X(Scan_init_c) X(Scatter_c) X(Scatter_init_c) X(Scatterv_c) X(Scatterv_init_c) X(Send_c) \
  X(Sendrecv_c) X(Ssend_c) X(Type_get_contents_c) X(Type_get_envelope_c)
#else
#define COLLTOOL_HOST_FUNCTIONS_OF_MPI_4(X)
#endif
// clang-format on
