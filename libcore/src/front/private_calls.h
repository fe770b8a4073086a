/* Functions between colltool's own libraries, which are no part of the public interface. */
#pragma once

#include <colltool/api/requests.h>
#include <colltool/plugin/direct.h>
#include <stdbool.h>

/* For the preload: the function to use for the MPI function `name` from now on. `following` is the one that
 * the program would have reached without the preload. */
COLLTOOL_API void* colltool_private_resolve(const char* name, void* following);

/* For RTOp: an allreduce in place of one element, nonblocking if `request` is not null. On MPI_COMM_NULL it
 * does nothing. The reducer must call no MPI, and outlast the operation. Returns an MPI error code. */
COLLTOOL_API int colltool_private_allreduce(void* element, uint64_t bytes, const colltool_reducer* reducer,
                                            bool commutative, MPI_Comm comm, colltool_request* request);

/* For RTOp. MPI_COMM_NULL has size 0, and needs no MPI. Returns an MPI error code. */
COLLTOOL_API int colltool_private_rank(MPI_Comm comm, int* rank, int* size);
