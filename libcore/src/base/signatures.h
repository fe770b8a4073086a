/* The collectives and their MPI signatures, for C and C++. All wrappers, the table of host functions and the
 * C interface are made from this list. */
#pragma once

/* clang-format off */

/* X(ID, Name, name), as in COLLTOOL_ID, MPI_Name and MPI_Iname. These have large-count forms too. */
#define COLLTOOL_COLLECTIVES_WITH_DATA(X) \
  X(ALLGATHER, Allgather, allgather) X(ALLGATHERV, Allgatherv, allgatherv) X(ALLREDUCE, Allreduce, allreduce) \
  X(ALLTOALL, Alltoall, alltoall) X(ALLTOALLV, Alltoallv, alltoallv) X(ALLTOALLW, Alltoallw, alltoallw) \
  X(BCAST, Bcast, bcast) X(EXSCAN, Exscan, exscan) X(GATHER, Gather, gather) X(GATHERV, Gatherv, gatherv) \
  X(REDUCE, Reduce, reduce) X(REDUCE_SCATTER, Reduce_scatter, reduce_scatter) \
  X(REDUCE_SCATTER_BLOCK, Reduce_scatter_block, reduce_scatter_block) X(SCAN, Scan, scan) \
  X(SCATTER, Scatter, scatter) X(SCATTERV, Scatterv, scatterv) \
  X(NEIGHBOR_ALLGATHER, Neighbor_allgather, neighbor_allgather) \
  X(NEIGHBOR_ALLGATHERV, Neighbor_allgatherv, neighbor_allgatherv) \
  X(NEIGHBOR_ALLTOALL, Neighbor_alltoall, neighbor_alltoall) \
  X(NEIGHBOR_ALLTOALLV, Neighbor_alltoallv, neighbor_alltoallv) \
  X(NEIGHBOR_ALLTOALLW, Neighbor_alltoallw, neighbor_alltoallw)
#define COLLTOOL_COLLECTIVES(X) X(BARRIER, Barrier, barrier) COLLTOOL_COLLECTIVES_WITH_DATA(X)

/* COLLTOOL_PARAMETERS_ID(P) gives P(name) for each parameter before the communicator. A bcast's buffer, and a
 * reduction's count and type, go by the names of the receiving side. */
#define COLLTOOL_SENT(P) P(send) P(send_count) P(send_type)
#define COLLTOOL_SENT_BLOCKS(P) P(send) P(send_counts) P(send_displs)
#define COLLTOOL_RECEIVED(P) P(recv) P(recv_count) P(recv_type)
#define COLLTOOL_RECEIVED_BLOCKS(P) P(recv) P(recv_counts) P(recv_displs)
#define COLLTOOL_REDUCED(P) P(send) COLLTOOL_RECEIVED(P) P(op)

#define COLLTOOL_PARAMETERS_ALLGATHER(P) COLLTOOL_SENT(P) COLLTOOL_RECEIVED(P)
#define COLLTOOL_PARAMETERS_ALLGATHERV(P) COLLTOOL_SENT(P) COLLTOOL_RECEIVED_BLOCKS(P) P(recv_type)
#define COLLTOOL_PARAMETERS_ALLREDUCE(P) COLLTOOL_REDUCED(P)
#define COLLTOOL_PARAMETERS_ALLTOALL(P) COLLTOOL_SENT(P) COLLTOOL_RECEIVED(P)
#define COLLTOOL_PARAMETERS_ALLTOALLV(P) COLLTOOL_SENT_BLOCKS(P) P(send_type) COLLTOOL_RECEIVED_BLOCKS(P) P(recv_type)
#define COLLTOOL_PARAMETERS_ALLTOALLW(P) COLLTOOL_SENT_BLOCKS(P) P(send_types) COLLTOOL_RECEIVED_BLOCKS(P) P(recv_types)
#define COLLTOOL_PARAMETERS_BARRIER(P)
#define COLLTOOL_PARAMETERS_BCAST(P) COLLTOOL_RECEIVED(P) P(root)
#define COLLTOOL_PARAMETERS_EXSCAN(P) COLLTOOL_REDUCED(P)
#define COLLTOOL_PARAMETERS_GATHER(P) COLLTOOL_SENT(P) COLLTOOL_RECEIVED(P) P(root)
#define COLLTOOL_PARAMETERS_GATHERV(P) COLLTOOL_SENT(P) COLLTOOL_RECEIVED_BLOCKS(P) P(recv_type) P(root)
#define COLLTOOL_PARAMETERS_REDUCE(P) COLLTOOL_REDUCED(P) P(root)
#define COLLTOOL_PARAMETERS_REDUCE_SCATTER(P) P(send) P(recv) P(recv_counts) P(recv_type) P(op)
#define COLLTOOL_PARAMETERS_REDUCE_SCATTER_BLOCK(P) COLLTOOL_REDUCED(P)
#define COLLTOOL_PARAMETERS_SCAN(P) COLLTOOL_REDUCED(P)
#define COLLTOOL_PARAMETERS_SCATTER(P) COLLTOOL_SENT(P) COLLTOOL_RECEIVED(P) P(root)
#define COLLTOOL_PARAMETERS_SCATTERV(P) COLLTOOL_SENT_BLOCKS(P) P(send_type) COLLTOOL_RECEIVED(P) P(root)

#define COLLTOOL_PARAMETERS_NEIGHBOR_ALLGATHER COLLTOOL_PARAMETERS_ALLGATHER
#define COLLTOOL_PARAMETERS_NEIGHBOR_ALLGATHERV COLLTOOL_PARAMETERS_ALLGATHERV
#define COLLTOOL_PARAMETERS_NEIGHBOR_ALLTOALL COLLTOOL_PARAMETERS_ALLTOALL
#define COLLTOOL_PARAMETERS_NEIGHBOR_ALLTOALLV COLLTOOL_PARAMETERS_ALLTOALLV
/* Its displacements are addresses in every form. */
#define COLLTOOL_PARAMETERS_NEIGHBOR_ALLTOALLW(P) \
  P(send) P(send_counts) P(send_offsets) P(send_types) P(recv) P(recv_counts) P(recv_offsets) P(recv_types)

/* clang-format on */
