#include <colltool/colltool.h>

#include "mpi/blocking.hpp"
#include "mpi/quick_start.hpp"

using namespace colltool;
using namespace colltool::mpi;

namespace {

template <Collective C, typename... Given>
int blocking_call(Given... given) {
  const auto native = [](Given... all) {
    const Arguments a = arguments_of<C>(all...);
    return guarded(a.comm, [&] {
      bind_host();
      ConvertedArrays arrays;
      return call_native(a, Form::blocking, arrays, nullptr);
    });
  };
  return serve_blocking<C>(native, given...);
}

template <Collective C, typename... Given>
int nonblocking_call(colltool_request* request, Given... given) {
  const Arguments a = arguments_of<C>(given...);
  return guarded(a.comm, [&] {
    if (request != nullptr) *request = start_quickly<C>(a).release();
    return request != nullptr && *request != nullptr ? MPI_SUCCESS : start_nonblocking(a, request);
  });
}

}  // namespace

#define COLLTOOL_LIST(...) __VA_ARGS__
#define COLLTOOL_DEFINE(ID, name, parameters, names)                                           \
  int colltool_##name(COLLTOOL_LIST parameters) { return blocking_call<COLLTOOL_##ID> names; } \
  int colltool_i##name(COLLTOOL_LIST parameters, colltool_request* request) {                  \
    return nonblocking_call<COLLTOOL_##ID>(request, COLLTOOL_LIST names);                      \
  }                                                                                            \
  int colltool_##name##_init(COLLTOOL_LIST parameters, colltool_request* request) {            \
    return make_persistent(arguments_of<COLLTOOL_##ID> names, request);                        \
  }

COLLTOOL_DEFINE(BARRIER, barrier, (MPI_Comm comm), (comm))
COLLTOOL_DEFINE(BCAST, bcast, (void* buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm),
                (buffer, count, type, root, comm))
COLLTOOL_DEFINE(REDUCE, reduce,
                (const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op, int root,
                 MPI_Comm comm),
                (send, recv, count, type, op, root, comm))
COLLTOOL_DEFINE(ALLREDUCE, allreduce,
                (const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                (send, recv, count, type, op, comm))
COLLTOOL_DEFINE(SCAN, scan,
                (const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                (send, recv, count, type, op, comm))
COLLTOOL_DEFINE(EXSCAN, exscan,
                (const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                (send, recv, count, type, op, comm))
COLLTOOL_DEFINE(REDUCE_SCATTER_BLOCK, reduce_scatter_block,
                (const void* send, void* recv, MPI_Count recv_count, MPI_Datatype type, MPI_Op op,
                 MPI_Comm comm),
                (send, recv, recv_count, type, op, comm))
COLLTOOL_DEFINE(REDUCE_SCATTER, reduce_scatter,
                (const void* send, void* recv, const MPI_Count recv_counts[], MPI_Datatype type, MPI_Op op,
                 MPI_Comm comm),
                (send, recv, recv_counts, type, op, comm))
COLLTOOL_DEFINE(GATHER, gather,
                (const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                 MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm),
                (send, send_count, send_type, recv, recv_count, recv_type, root, comm))
COLLTOOL_DEFINE(GATHERV, gatherv,
                (const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                 const MPI_Count recv_counts[], const MPI_Aint recv_displs[], MPI_Datatype recv_type,
                 int root, MPI_Comm comm),
                (send, send_count, send_type, recv, recv_counts, recv_displs, recv_type, root, comm))
COLLTOOL_DEFINE(SCATTER, scatter,
                (const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                 MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm),
                (send, send_count, send_type, recv, recv_count, recv_type, root, comm))
COLLTOOL_DEFINE(SCATTERV, scatterv,
                (const void* send, const MPI_Count send_counts[], const MPI_Aint send_displs[],
                 MPI_Datatype send_type, void* recv, MPI_Count recv_count, MPI_Datatype recv_type, int root,
                 MPI_Comm comm),
                (send, send_counts, send_displs, send_type, recv, recv_count, recv_type, root, comm))
COLLTOOL_DEFINE(ALLGATHER, allgather,
                (const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                 MPI_Count recv_count, MPI_Datatype recv_type, MPI_Comm comm),
                (send, send_count, send_type, recv, recv_count, recv_type, comm))
COLLTOOL_DEFINE(ALLGATHERV, allgatherv,
                (const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                 const MPI_Count recv_counts[], const MPI_Aint recv_displs[], MPI_Datatype recv_type,
                 MPI_Comm comm),
                (send, send_count, send_type, recv, recv_counts, recv_displs, recv_type, comm))
COLLTOOL_DEFINE(ALLTOALL, alltoall,
                (const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                 MPI_Count recv_count, MPI_Datatype recv_type, MPI_Comm comm),
                (send, send_count, send_type, recv, recv_count, recv_type, comm))
COLLTOOL_DEFINE(ALLTOALLV, alltoallv,
                (const void* send, const MPI_Count send_counts[], const MPI_Aint send_displs[],
                 MPI_Datatype send_type, void* recv, const MPI_Count recv_counts[],
                 const MPI_Aint recv_displs[], MPI_Datatype recv_type, MPI_Comm comm),
                (send, send_counts, send_displs, send_type, recv, recv_counts, recv_displs, recv_type, comm))
COLLTOOL_DEFINE(ALLTOALLW, alltoallw,
                (const void* send, const MPI_Count send_counts[], const MPI_Aint send_displs[],
                 const MPI_Datatype send_types[], void* recv, const MPI_Count recv_counts[],
                 const MPI_Aint recv_displs[], const MPI_Datatype recv_types[], MPI_Comm comm),
                (send, send_counts, send_displs, send_types, recv, recv_counts, recv_displs, recv_types,
                 comm))
