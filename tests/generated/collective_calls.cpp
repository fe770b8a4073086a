// The MPI function for each collective, form and width of counts.
#include "collective.hpp"
#include "host.hpp"

#if HAS_PERSISTENT_COLLECTIVES
#define PERSISTENT(function, ...) function(__VA_ARGS__, MPI_INFO_NULL, &request)
#else
#define PERSISTENT(function, ...) MPI_Abort(comm, 1)
#endif

#define IN_ITS_FORM(Name, name, suffix, ...)                                          \
  switch (agreed_.form) {                                                             \
    case Form::blocking: MPI_##Name##suffix(__VA_ARGS__); break;                      \
    case Form::nonblocking: MPI_I##name##suffix(__VA_ARGS__, &request); break;        \
    case Form::persistent: PERSISTENT(MPI_##Name##_init##suffix, __VA_ARGS__); break; \
  }                                                                                   \
  return request

// `s` is the side that sends, and `r` the side that receives.
// clang-format off
#define CALL(suffix, counts, displacements)                                                                     \
  switch (agreed_.collective) {                                                                                 \
    case Collective::barrier: IN_ITS_FORM(Barrier, barrier, , comm);                                            \
    case Collective::bcast: IN_ITS_FORM(Bcast, bcast, suffix, r.address, r.count, r.type, root, comm);          \
    case Collective::gather:                                                                                    \
      IN_ITS_FORM(Gather, gather, suffix, s.address, s.count, s.type, r.address, r.count, r.type, root, comm);  \
    case Collective::gatherv:                                                                                   \
      IN_ITS_FORM(Gatherv, gatherv, suffix, s.address, s.count, s.type,                                         \
                  r.address, r.counts.data(), r.displacements.data(), r.type, root, comm);                      \
    case Collective::scatter:                                                                                   \
      IN_ITS_FORM(Scatter, scatter, suffix, s.address, s.count, s.type, r.address, r.count, r.type, root, comm);\
    case Collective::scatterv:                                                                                  \
      IN_ITS_FORM(Scatterv, scatterv, suffix, s.address, s.counts.data(), s.displacements.data(), s.type,       \
                  r.address, r.count, r.type, root, comm);                                                      \
    case Collective::allgather:                                                                                 \
      IN_ITS_FORM(Allgather, allgather, suffix, s.address, s.count, s.type, r.address, r.count, r.type, comm);  \
    case Collective::allgatherv:                                                                                \
      IN_ITS_FORM(Allgatherv, allgatherv, suffix, s.address, s.count, s.type,                                   \
                  r.address, r.counts.data(), r.displacements.data(), r.type, comm);                            \
    case Collective::alltoall:                                                                                  \
      IN_ITS_FORM(Alltoall, alltoall, suffix, s.address, s.count, s.type, r.address, r.count, r.type, comm);    \
    case Collective::alltoallv:                                                                                 \
      IN_ITS_FORM(Alltoallv, alltoallv, suffix, s.address, s.counts.data(), s.displacements.data(), s.type,     \
                  r.address, r.counts.data(), r.displacements.data(), r.type, comm);                            \
    case Collective::alltoallw:                                                                                 \
      IN_ITS_FORM(Alltoallw, alltoallw, suffix,                                                                 \
                  s.address, s.counts.data(), s.displacements.data(), s.types.data(),                           \
                  r.address, r.counts.data(), r.displacements.data(), r.types.data(), comm);                    \
    case Collective::reduce:                                                                                    \
      IN_ITS_FORM(Reduce, reduce, suffix, s.address, r.address, r.count, r.type, op_, root, comm);              \
    case Collective::allreduce:                                                                                 \
      IN_ITS_FORM(Allreduce, allreduce, suffix, s.address, r.address, r.count, r.type, op_, comm);              \
    case Collective::scan: IN_ITS_FORM(Scan, scan, suffix, s.address, r.address, r.count, r.type, op_, comm);   \
    case Collective::exscan:                                                                                    \
      IN_ITS_FORM(Exscan, exscan, suffix, s.address, r.address, r.count, r.type, op_, comm);                    \
    case Collective::reduce_scatter_block:                                                                      \
      IN_ITS_FORM(Reduce_scatter_block, reduce_scatter_block, suffix,                                           \
                  s.address, r.address, r.count, r.type, op_, comm);                                            \
    case Collective::reduce_scatter:                                                                            \
      IN_ITS_FORM(Reduce_scatter, reduce_scatter, suffix,                                                       \
                  s.address, r.address, r.counts.data(), r.type, op_, comm);                                    \
  }
// clang-format on

namespace generated {

MPI_Request CollectiveCall::make(MPI_Comm comm) {
  const Side &s = send_, &r = receive_;
  const int root = agreed_.root;
  MPI_Request request = MPI_REQUEST_NULL;
#if HAS_MPI_4
  if (has_large_counts_) CALL(_c, large_counts, large_displacements)
#endif
  CALL(, counts, displacements)
  return request;
}

}  // namespace generated
