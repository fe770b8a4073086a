/* The collectives. Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_COLLECTIVES_H
#define COLLTOOL_API_COLLECTIVES_H

#include <colltool/api/requests.h>

/* Blocking. */
COLLTOOL_API int colltool_barrier(MPI_Comm comm);
COLLTOOL_API int colltool_bcast(void* buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm);
COLLTOOL_API int colltool_reduce(const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op,
                                 int root, MPI_Comm comm);
COLLTOOL_API int colltool_allreduce(const void* send, void* recv, MPI_Count count, MPI_Datatype type,
                                    MPI_Op op, MPI_Comm comm);
COLLTOOL_API int colltool_scan(const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op,
                               MPI_Comm comm);
COLLTOOL_API int colltool_exscan(const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op,
                                 MPI_Comm comm);
COLLTOOL_API int colltool_reduce_scatter_block(const void* send, void* recv, MPI_Count recv_count,
                                               MPI_Datatype type, MPI_Op op, MPI_Comm comm);
COLLTOOL_API int colltool_reduce_scatter(const void* send, void* recv, const MPI_Count recv_counts[],
                                         MPI_Datatype type, MPI_Op op, MPI_Comm comm);
COLLTOOL_API int colltool_gather(const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                                 MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm);
COLLTOOL_API int colltool_gatherv(const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                                  const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                  MPI_Datatype recv_type, int root, MPI_Comm comm);
COLLTOOL_API int colltool_scatter(const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                                  MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm);
COLLTOOL_API int colltool_scatterv(const void* send, const MPI_Count send_counts[],
                                   const MPI_Aint send_displs[], MPI_Datatype send_type, void* recv,
                                   MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm);
COLLTOOL_API int colltool_allgather(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                    void* recv, MPI_Count recv_count, MPI_Datatype recv_type, MPI_Comm comm);
COLLTOOL_API int colltool_allgatherv(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                     void* recv, const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                     MPI_Datatype recv_type, MPI_Comm comm);
COLLTOOL_API int colltool_alltoall(const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                                   MPI_Count recv_count, MPI_Datatype recv_type, MPI_Comm comm);
COLLTOOL_API int colltool_alltoallv(const void* send, const MPI_Count send_counts[],
                                    const MPI_Aint send_displs[], MPI_Datatype send_type, void* recv,
                                    const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                    MPI_Datatype recv_type, MPI_Comm comm);
COLLTOOL_API int colltool_alltoallw(const void* send, const MPI_Count send_counts[],
                                    const MPI_Aint send_displs[], const MPI_Datatype send_types[], void* recv,
                                    const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                    const MPI_Datatype recv_types[], MPI_Comm comm);
COLLTOOL_API int colltool_neighbor_allgather(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                             void* recv, MPI_Count recv_count, MPI_Datatype recv_type,
                                             MPI_Comm comm);
COLLTOOL_API int colltool_neighbor_allgatherv(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                              void* recv, const MPI_Count recv_counts[],
                                              const MPI_Aint recv_displs[], MPI_Datatype recv_type,
                                              MPI_Comm comm);
COLLTOOL_API int colltool_neighbor_alltoall(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                            void* recv, MPI_Count recv_count, MPI_Datatype recv_type,
                                            MPI_Comm comm);
COLLTOOL_API int colltool_neighbor_alltoallv(const void* send, const MPI_Count send_counts[],
                                             const MPI_Aint send_displs[], MPI_Datatype send_type, void* recv,
                                             const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                             MPI_Datatype recv_type, MPI_Comm comm);
COLLTOOL_API int colltool_neighbor_alltoallw(const void* send, const MPI_Count send_counts[],
                                             const MPI_Aint send_displs[], const MPI_Datatype send_types[],
                                             void* recv, const MPI_Count recv_counts[],
                                             const MPI_Aint recv_displs[], const MPI_Datatype recv_types[],
                                             MPI_Comm comm);

/* Nonblocking. Starting one never waits for a peer. */
COLLTOOL_API int colltool_ibarrier(MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_ibcast(void* buffer, MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm,
                                 colltool_request* request);
COLLTOOL_API int colltool_ireduce(const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op,
                                  int root, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_iallreduce(const void* send, void* recv, MPI_Count count, MPI_Datatype type,
                                     MPI_Op op, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_iscan(const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op,
                                MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_iexscan(const void* send, void* recv, MPI_Count count, MPI_Datatype type, MPI_Op op,
                                  MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_ireduce_scatter_block(const void* send, void* recv, MPI_Count recv_count,
                                                MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                                                colltool_request* request);
COLLTOOL_API int colltool_ireduce_scatter(const void* send, void* recv, const MPI_Count recv_counts[],
                                          MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                                          colltool_request* request);
COLLTOOL_API int colltool_igather(const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                                  MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm,
                                  colltool_request* request);
COLLTOOL_API int colltool_igatherv(const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                                   const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                   MPI_Datatype recv_type, int root, MPI_Comm comm,
                                   colltool_request* request);
COLLTOOL_API int colltool_iscatter(const void* send, MPI_Count send_count, MPI_Datatype send_type, void* recv,
                                   MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm,
                                   colltool_request* request);
COLLTOOL_API int colltool_iscatterv(const void* send, const MPI_Count send_counts[],
                                    const MPI_Aint send_displs[], MPI_Datatype send_type, void* recv,
                                    MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm,
                                    colltool_request* request);
COLLTOOL_API int colltool_iallgather(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                     void* recv, MPI_Count recv_count, MPI_Datatype recv_type, MPI_Comm comm,
                                     colltool_request* request);
COLLTOOL_API int colltool_iallgatherv(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                      void* recv, const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                      MPI_Datatype recv_type, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_ialltoall(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                    void* recv, MPI_Count recv_count, MPI_Datatype recv_type, MPI_Comm comm,
                                    colltool_request* request);
COLLTOOL_API int colltool_ialltoallv(const void* send, const MPI_Count send_counts[],
                                     const MPI_Aint send_displs[], MPI_Datatype send_type, void* recv,
                                     const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                     MPI_Datatype recv_type, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_ialltoallw(const void* send, const MPI_Count send_counts[],
                                     const MPI_Aint send_displs[], const MPI_Datatype send_types[],
                                     void* recv, const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                     const MPI_Datatype recv_types[], MPI_Comm comm,
                                     colltool_request* request);
COLLTOOL_API int colltool_ineighbor_allgather(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                              void* recv, MPI_Count recv_count, MPI_Datatype recv_type,
                                              MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_ineighbor_allgatherv(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                               void* recv, const MPI_Count recv_counts[],
                                               const MPI_Aint recv_displs[], MPI_Datatype recv_type,
                                               MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_ineighbor_alltoall(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                             void* recv, MPI_Count recv_count, MPI_Datatype recv_type,
                                             MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_ineighbor_alltoallv(const void* send, const MPI_Count send_counts[],
                                              const MPI_Aint send_displs[], MPI_Datatype send_type,
                                              void* recv, const MPI_Count recv_counts[],
                                              const MPI_Aint recv_displs[], MPI_Datatype recv_type,
                                              MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_ineighbor_alltoallw(const void* send, const MPI_Count send_counts[],
                                              const MPI_Aint send_displs[], const MPI_Datatype send_types[],
                                              void* recv, const MPI_Count recv_counts[],
                                              const MPI_Aint recv_displs[], const MPI_Datatype recv_types[],
                                              MPI_Comm comm, colltool_request* request);

/* Persistent. Making one is collective and may wait; see colltool_start. */
COLLTOOL_API int colltool_barrier_init(MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_bcast_init(void* buffer, MPI_Count count, MPI_Datatype type, int root,
                                     MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_reduce_init(const void* send, void* recv, MPI_Count count, MPI_Datatype type,
                                      MPI_Op op, int root, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_allreduce_init(const void* send, void* recv, MPI_Count count, MPI_Datatype type,
                                         MPI_Op op, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_scan_init(const void* send, void* recv, MPI_Count count, MPI_Datatype type,
                                    MPI_Op op, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_exscan_init(const void* send, void* recv, MPI_Count count, MPI_Datatype type,
                                      MPI_Op op, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_reduce_scatter_block_init(const void* send, void* recv, MPI_Count recv_count,
                                                    MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                                                    colltool_request* request);
COLLTOOL_API int colltool_reduce_scatter_init(const void* send, void* recv, const MPI_Count recv_counts[],
                                              MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                                              colltool_request* request);
COLLTOOL_API int colltool_gather_init(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                      void* recv, MPI_Count recv_count, MPI_Datatype recv_type, int root,
                                      MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_gatherv_init(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                       void* recv, const MPI_Count recv_counts[],
                                       const MPI_Aint recv_displs[], MPI_Datatype recv_type, int root,
                                       MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_scatter_init(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                       void* recv, MPI_Count recv_count, MPI_Datatype recv_type, int root,
                                       MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_scatterv_init(const void* send, const MPI_Count send_counts[],
                                        const MPI_Aint send_displs[], MPI_Datatype send_type, void* recv,
                                        MPI_Count recv_count, MPI_Datatype recv_type, int root, MPI_Comm comm,
                                        colltool_request* request);
COLLTOOL_API int colltool_allgather_init(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                         void* recv, MPI_Count recv_count, MPI_Datatype recv_type,
                                         MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_allgatherv_init(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                          void* recv, const MPI_Count recv_counts[],
                                          const MPI_Aint recv_displs[], MPI_Datatype recv_type, MPI_Comm comm,
                                          colltool_request* request);
COLLTOOL_API int colltool_alltoall_init(const void* send, MPI_Count send_count, MPI_Datatype send_type,
                                        void* recv, MPI_Count recv_count, MPI_Datatype recv_type,
                                        MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_alltoallv_init(const void* send, const MPI_Count send_counts[],
                                         const MPI_Aint send_displs[], MPI_Datatype send_type, void* recv,
                                         const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                         MPI_Datatype recv_type, MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_alltoallw_init(const void* send, const MPI_Count send_counts[],
                                         const MPI_Aint send_displs[], const MPI_Datatype send_types[],
                                         void* recv, const MPI_Count recv_counts[],
                                         const MPI_Aint recv_displs[], const MPI_Datatype recv_types[],
                                         MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_neighbor_allgather_init(const void* send, MPI_Count send_count,
                                                  MPI_Datatype send_type, void* recv, MPI_Count recv_count,
                                                  MPI_Datatype recv_type, MPI_Comm comm,
                                                  colltool_request* request);
COLLTOOL_API int colltool_neighbor_allgatherv_init(const void* send, MPI_Count send_count,
                                                   MPI_Datatype send_type, void* recv,
                                                   const MPI_Count recv_counts[],
                                                   const MPI_Aint recv_displs[], MPI_Datatype recv_type,
                                                   MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_neighbor_alltoall_init(const void* send, MPI_Count send_count,
                                                 MPI_Datatype send_type, void* recv, MPI_Count recv_count,
                                                 MPI_Datatype recv_type, MPI_Comm comm,
                                                 colltool_request* request);
COLLTOOL_API int colltool_neighbor_alltoallv_init(const void* send, const MPI_Count send_counts[],
                                                  const MPI_Aint send_displs[], MPI_Datatype send_type,
                                                  void* recv, const MPI_Count recv_counts[],
                                                  const MPI_Aint recv_displs[], MPI_Datatype recv_type,
                                                  MPI_Comm comm, colltool_request* request);
COLLTOOL_API int colltool_neighbor_alltoallw_init(const void* send, const MPI_Count send_counts[],
                                                  const MPI_Aint send_displs[],
                                                  const MPI_Datatype send_types[], void* recv,
                                                  const MPI_Count recv_counts[], const MPI_Aint recv_displs[],
                                                  const MPI_Datatype recv_types[], MPI_Comm comm,
                                                  colltool_request* request);

#endif
