// The collectives, in all three forms. Include <colltool/colltool.hpp> instead of this file.
#ifndef COLLTOOL_CXX_COLLECTIVES_HPP
#define COLLTOOL_CXX_COLLECTIVES_HPP

#include <colltool/cxx/request.hpp>
#include <colltool/cxx/sizes.hpp>

namespace colltool {

inline void init() { check(colltool_init()); }

// Defines name, iname and name_init. After the parameters come the arguments of the C functions.
#define COLLTOOL_FORM(name, ...)                           \
  [[maybe_unused]] const detail::Sizes sizes(#name, comm); \
  check(colltool_##name(__VA_ARGS__));
#define COLLTOOL_REQUEST_FORM(name, parameters, ...)  \
  inline Request name parameters {                    \
    colltool_request request = COLLTOOL_REQUEST_NULL; \
    COLLTOOL_FORM(name, __VA_ARGS__, &request)        \
    return Request(request);                          \
  }
#define COLLTOOL_COLLECTIVE(name, parameters, ...)                                     \
  inline void name parameters{COLLTOOL_FORM(name, __VA_ARGS__)} COLLTOOL_REQUEST_FORM( \
      i##name, parameters, __VA_ARGS__) COLLTOOL_REQUEST_FORM(name##_init, parameters, __VA_ARGS__)

// clang-format off
COLLTOOL_COLLECTIVE(barrier, (MPI_Comm comm), comm)

COLLTOOL_COLLECTIVE(bcast, (Output buffer, int root, MPI_Comm comm),
    buffer.data, buffer.count, buffer.type, root, comm)

COLLTOOL_COLLECTIVE(reduce, (Input send, Output recv, MPI_Op op, int root, MPI_Comm comm),
    send.data, recv.data, sizes.rooted_vector(send, recv, root), detail::operand_type(send, recv), op, root, comm)

COLLTOOL_COLLECTIVE(allreduce, (Input send, Output recv, MPI_Op op, MPI_Comm comm),
    send.data, recv.data, sizes.vector(send, recv), detail::operand_type(send, recv), op, comm)

COLLTOOL_COLLECTIVE(scan, (Input send, Output recv, MPI_Op op, MPI_Comm comm),
    send.data, recv.data, sizes.vector(send, recv), detail::operand_type(send, recv), op, comm)

COLLTOOL_COLLECTIVE(exscan, (Input send, Output recv, MPI_Op op, MPI_Comm comm),
    send.data, sizes.prefix_data(send, recv), sizes.prefix_vector(send, recv),
    detail::operand_type(send, recv), op, comm)

COLLTOOL_COLLECTIVE(reduce_scatter_block, (Input send, Output recv, MPI_Op op, MPI_Comm comm),
    send.data, recv.data, sizes.scattered_block(send, recv), detail::operand_type(send, recv), op, comm)

COLLTOOL_COLLECTIVE(reduce_scatter,
    (Input send, Output recv, std::span<const MPI_Count> counts, MPI_Op op, MPI_Comm comm),
    send.data, recv.data, sizes.scattered_counts(send, recv, counts), detail::operand_type(send, recv), op, comm)

COLLTOOL_COLLECTIVE(gather, (Input send, Output recv, int root, MPI_Comm comm),
    send.data, send.count, send.type,
    recv.data, sizes.rooted_block(recv, send, root), recv.type, root, comm)

COLLTOOL_COLLECTIVE(gatherv, (Input send, Output recv, const Blocks& blocks, int root, MPI_Comm comm),
    send.data, send.count, send.type,
    recv.data, sizes.rooted_counts(recv, blocks, send, root), blocks.offsets.data(), recv.type, root, comm)

COLLTOOL_COLLECTIVE(scatter, (Input send, Output recv, int root, MPI_Comm comm),
    send.data, sizes.rooted_block(send, recv, root), send.type,
    recv.data, recv.count, recv.type, root, comm)

COLLTOOL_COLLECTIVE(scatterv, (Input send, const Blocks& blocks, Output recv, int root, MPI_Comm comm),
    send.data, sizes.rooted_counts(send, blocks, recv, root), blocks.offsets.data(), send.type,
    recv.data, recv.count, recv.type, root, comm)

COLLTOOL_COLLECTIVE(allgather, (Input send, Output recv, MPI_Comm comm),
    send.data, send.count, send.type, recv.data, sizes.block(recv, send), recv.type, comm)

COLLTOOL_COLLECTIVE(allgatherv, (Input send, Output recv, const Blocks& blocks, MPI_Comm comm),
    send.data, send.count, send.type,
    recv.data, sizes.counts(recv, blocks, send), blocks.offsets.data(), recv.type, comm)

COLLTOOL_COLLECTIVE(alltoall, (Input send, Output recv, MPI_Comm comm),
    send.data, send.is_in_place() ? 0 : sizes.block(send, Input(in_place)), send.type,
    recv.data, sizes.block(recv, send, sizes.peers()), recv.type, comm)

COLLTOOL_COLLECTIVE(alltoallv,
    (Input send, const Blocks& send_blocks, Output recv, const Blocks& recv_blocks, MPI_Comm comm),
    send.data, send.is_in_place() ? nullptr : sizes.counts(send, send_blocks),
    send_blocks.offsets.data(), send.type,
    recv.data, sizes.counts(recv, recv_blocks), recv_blocks.offsets.data(), recv.type, comm)

COLLTOOL_COLLECTIVE(alltoallw,
    (const void* send, const TypedBlocks& send_blocks, void* recv, const TypedBlocks& recv_blocks, MPI_Comm comm),
    send, sizes.counts(send, send_blocks), send_blocks.offsets.data(), send_blocks.types.data(),
    recv, sizes.counts(recv, recv_blocks), recv_blocks.offsets.data(), recv_blocks.types.data(), comm)
// clang-format on

#undef COLLTOOL_COLLECTIVE
#undef COLLTOOL_REQUEST_FORM
#undef COLLTOOL_FORM

}  // namespace colltool
#endif
