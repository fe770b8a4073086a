/* Set-up, communicators and operations. Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_COMMON_H
#define COLLTOOL_API_COMMON_H

#include <mpi.h>

#ifdef __cplusplus
#define COLLTOOL_API extern "C" __attribute__((visibility("default")))
#else
#define COLLTOOL_API __attribute__((visibility("default")))
#endif

/* Collective over MPI_COMM_WORLD, after MPI_Init. Later calls, and calls under `colltool run`, do
 * nothing. MPI_Finalize cleans up. */
COLLTOOL_API int colltool_init(void);

/* Collective. Makes colltool serve `comm` from its first call on, nonblocking ones included. Needed only
 * where `comm` reaches outside MPI_COMM_WORLD, or where its first call is nonblocking and the program
 * runs without `colltool run`. It does not need colltool_init. */
COLLTOOL_API int colltool_comm_attach(MPI_Comm comm);

/* What served the latest collective on `comm`: "native" and "" for the host MPI. The texts last. */
COLLTOOL_API int colltool_comm_last_choice(MPI_Comm comm, const char** component, const char** algorithm);

/* Like MPI_Op_create, and freed with colltool_op_free. Nonblocking and persistent reductions with any
 * other user operation are left to the host MPI, since only it can keep such an operation alive. */
COLLTOOL_API int colltool_op_create(MPI_User_function* function, int commutative, MPI_Op* op);
COLLTOOL_API int colltool_op_free(MPI_Op* op);

/* Such as "0.1.0". */
COLLTOOL_API const char* colltool_version(void);

#endif
