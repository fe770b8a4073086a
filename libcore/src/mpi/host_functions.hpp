// The MPI functions that colltool calls. Whoever expands these lists defines COLLTOOL_HOST_FUNCTION(name) and
// COLLTOOL_LATER_FUNCTION(name, parameter types...).
#pragma once

#include <mpi.h>

#include "base/signatures.h"

// In the standard ABI it is an enumerator, which would decide the return type of each lambda that gives it.
#ifndef MPI_SUCCESS
#define MPI_SUCCESS 0
#endif

namespace colltool::mpi {

// The types of the parameters that base/signatures.h names.
template <typename Count, typename Displacement>
struct ParameterTypes {
  using send = const void*;
  using recv = void*;
  using send_count = Count;
  using recv_count = Count;
  using send_counts = const Count*;
  using recv_counts = const Count*;
  using send_displs = const Displacement*;
  using recv_displs = const Displacement*;
  using send_offsets = const MPI_Aint*;
  using recv_offsets = const MPI_Aint*;
  using send_type = MPI_Datatype;
  using recv_type = MPI_Datatype;
  using send_types = const MPI_Datatype*;
  using recv_types = const MPI_Datatype*;
  using op = MPI_Op;
  using root = int;
};
using NarrowTypes = ParameterTypes<int, int>;
using WideTypes = ParameterTypes<MPI_Count, MPI_Aint>;

// MPI_Session, which in every ABI is a handle like the others.
using SessionHandle = MPI_Comm;

}  // namespace colltool::mpi

// clang-format off
#define COLLTOOL_INT_FORMS(ID, Name, name) COLLTOOL_HOST_FUNCTION(Name) COLLTOOL_HOST_FUNCTION(I##name)

#define COLLTOOL_HOST_FUNCTIONS(X) COLLTOOL_COLLECTIVES(COLLTOOL_INT_FORMS) \
  X(Abort) X(Cancel) X(Cart_create) X(Cart_sub) X(Comm_call_errhandler) X(Comm_create) X(Comm_create_group) \
  X(Comm_create_keyval) X(Comm_delete_attr) X(Comm_disconnect) X(Comm_dup) X(Comm_dup_with_info) \
  X(Comm_free) X(Comm_free_keyval) X(Comm_get_attr) X(Comm_get_errhandler) X(Comm_get_parent) X(Comm_group) X(Comm_idup) \
  X(Comm_rank) X(Comm_remote_size) X(Comm_set_attr) X(Comm_set_errhandler) X(Comm_size) X(Comm_spawn) \
  X(Comm_split) X(Comm_split_type) X(Comm_test_inter) X(Dist_graph_create) X(Dist_graph_create_adjacent) \
  X(Errhandler_free) X(Error_class) X(Error_string) X(Finalize) X(Finalized) X(Get_count) \
  X(Get_library_version) X(Get_processor_name) X(Graph_create) X(Grequest_complete) X(Group_free) \
  X(Group_incl) X(Group_size) X(Group_translate_ranks) X(Improbe) X(Info_create) X(Info_free) X(Info_get) \
  X(Info_get_nkeys) X(Info_get_nthkey) X(Info_set) X(Init) X(Init_thread) X(Initialized) X(Intercomm_merge) \
  X(Iprobe) X(Irecv) X(Isend) X(Issend) X(Mprobe) X(Op_commutative) X(Op_create) X(Op_free) X(Pack) \
  X(Pack_size) X(Probe) X(Query_thread) X(Recv) X(Recv_init) X(Reduce_local) X(Request_free) X(Request_get_status) \
  X(Send) X(Sendrecv) X(Ssend) X(Start) X(Startall) X(Status_set_cancelled) X(Status_set_elements) X(Test) X(Testall) \
  X(Testany) X(Testsome) X(Type_commit) X(Type_contiguous) X(Type_create_hindexed) X(Type_create_keyval) \
  X(Type_create_struct) X(Type_free) X(Type_get_attr) X(Type_get_contents) X(Type_get_envelope) \
  X(Type_get_extent_x) X(Type_get_true_extent_x) X(Type_set_attr) X(Type_size_x) X(Unpack) X(Wait) \
  X(Waitall) X(Waitany) X(Waitsome) X(Topo_test) X(Cartdim_get) X(Cart_shift) X(Graph_neighbors) \
  X(Graph_neighbors_count) X(Dist_graph_neighbors) X(Dist_graph_neighbors_count) X(Type_get_name)

#define COLLTOOL_NARROW_TYPE(name) NarrowTypes::name,
#define COLLTOOL_WIDE_TYPE(name) WideTypes::name,
#define COLLTOOL_PERSISTENT_FORM(ID, Name, name) \
  COLLTOOL_LATER_FUNCTION(Name##_init, COLLTOOL_PARAMETERS_##ID(COLLTOOL_NARROW_TYPE) MPI_Comm, MPI_Info, MPI_Request*)
#define COLLTOOL_WIDE_FORMS(ID, Name, name) \
  COLLTOOL_LATER_FUNCTION(Name##_c, COLLTOOL_PARAMETERS_##ID(COLLTOOL_WIDE_TYPE) MPI_Comm) \
  COLLTOOL_LATER_FUNCTION(I##name##_c, COLLTOOL_PARAMETERS_##ID(COLLTOOL_WIDE_TYPE) MPI_Comm, MPI_Request*) \
  COLLTOOL_LATER_FUNCTION(Name##_init_c, COLLTOOL_PARAMETERS_##ID(COLLTOOL_WIDE_TYPE) MPI_Comm, MPI_Info, MPI_Request*)
#define COLLTOOL_WIDE_MESSAGE(Buffer) Buffer, MPI_Count, MPI_Datatype, int, int

// Those of MPI 4 and later, which are null in an older library. They are declared here, since a core that was
// built with an old header serves the newer libraries of its ABI too.
#define COLLTOOL_LATER_FUNCTIONS(X) \
  COLLTOOL_COLLECTIVES(COLLTOOL_PERSISTENT_FORM) COLLTOOL_COLLECTIVES_WITH_DATA(COLLTOOL_WIDE_FORMS) \
  X(Send_c, COLLTOOL_WIDE_MESSAGE(const void*), MPI_Comm) \
  X(Ssend_c, COLLTOOL_WIDE_MESSAGE(const void*), MPI_Comm) \
  X(Recv_c, COLLTOOL_WIDE_MESSAGE(void*), MPI_Comm, MPI_Status*) \
  X(Isend_c, COLLTOOL_WIDE_MESSAGE(const void*), MPI_Comm, MPI_Request*) \
  X(Issend_c, COLLTOOL_WIDE_MESSAGE(const void*), MPI_Comm, MPI_Request*) \
  X(Irecv_c, COLLTOOL_WIDE_MESSAGE(void*), MPI_Comm, MPI_Request*) \
  X(Sendrecv_c, COLLTOOL_WIDE_MESSAGE(const void*), COLLTOOL_WIDE_MESSAGE(void*), MPI_Comm, MPI_Status*) \
  X(Comm_idup_with_info, MPI_Comm, MPI_Info, MPI_Comm*, MPI_Request*) \
  X(Session_init, MPI_Info, MPI_Errhandler, SessionHandle*) X(Session_finalize, SessionHandle*) \
  X(Session_get_info, SessionHandle, MPI_Info*) X(Group_from_session_pset, SessionHandle, const char*, MPI_Group*) \
  X(Comm_create_from_group, MPI_Group, const char*, MPI_Info, MPI_Errhandler, MPI_Comm*) \
  X(Request_get_status_all, int, const MPI_Request*, int*, MPI_Status*) \
  X(Request_get_status_any, int, const MPI_Request*, int*, int*, MPI_Status*) \
  X(Request_get_status_some, int, const MPI_Request*, int*, int*, MPI_Status*) \
  X(Type_get_envelope_c, MPI_Datatype, MPI_Count*, MPI_Count*, MPI_Count*, MPI_Count*, int*) \
  X(Type_get_contents_c, MPI_Datatype, MPI_Count, MPI_Count, MPI_Count, MPI_Count, int*, MPI_Aint*, MPI_Count*, \
    MPI_Datatype*)
// clang-format on
