/* Requests and the drivers that move them. Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_REQUESTS_H
#define COLLTOOL_API_REQUESTS_H

#include <colltool/api/common.h>
#include <colltool/api/driver.h>

typedef struct colltool_request_object* colltool_request;
#define COLLTOOL_REQUEST_NULL ((colltool_request)0)

/* Collective. Sets the driver of later operations on `comm`; the setting `progress` gives the default.
 * Fails with MPI_ERR_UNSUPPORTED_OPERATION, and says why, where the thread level cannot support it. */
COLLTOOL_API int colltool_comm_set_driver(MPI_Comm comm, colltool_driver driver);

/* As in MPI: a finished request becomes COLLTOOL_REQUEST_NULL unless it is persistent, and a null or
 * inactive request counts as finished. */
COLLTOOL_API int colltool_test(colltool_request* request, int* done);
COLLTOOL_API int colltool_wait(colltool_request* request);
COLLTOOL_API int colltool_waitall(int count, colltool_request requests[]);

/* For persistent requests. Ranks may start different requests in different orders. */
COLLTOOL_API int colltool_start(colltool_request* request);
COLLTOOL_API int colltool_startall(int count, colltool_request requests[]);
COLLTOOL_API int colltool_request_free(colltool_request* request);

/* Trades a started request for an MPI_Request that works in all of MPI's Wait and Test calls. A
 * persistent request stays valid, and is inactive once MPI has completed the other. */
COLLTOOL_API int colltool_request_to_mpi(colltool_request* request, MPI_Request* mpi_request);

#endif
