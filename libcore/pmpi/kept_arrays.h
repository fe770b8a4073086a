/* A nonblocking call may read its arrays until it ends, and the preload does not see that end. But MPI takes
 * its requests from a pool, and a handle that it gives out again is no longer in use. So each handle keeps
 * the arrays of its latest call, and the memory is bounded by that pool. */
#pragma once

#include <stdint.h>

/* Takes over `arrays`, which is from malloc, and frees those that the handle had. */
void keep_arrays(uint64_t request_handle, int* arrays);
