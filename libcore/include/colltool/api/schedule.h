/* Collectives of your own, written as schedules; see colltool-schedule(3).
 * Include <colltool/colltool.h> instead of this file. */
#ifndef COLLTOOL_API_SCHEDULE_H
#define COLLTOOL_API_SCHEDULE_H

#include <colltool/api/requests.h>

typedef struct colltool_schedule_object* colltool_schedule;
#define COLLTOOL_SCHEDULE_NULL ((colltool_schedule)0)

/* Local. `comm` must outlive the schedule. */
COLLTOOL_API int colltool_schedule_create(MPI_Comm comm, colltool_schedule* schedule);
COLLTOOL_API int colltool_schedule_free(colltool_schedule* schedule);

/* Local. Each adds one step, and touches no buffer yet. The steps between two barriers may run in any
 * order, except that messages between two ranks match in the order written. */
COLLTOOL_API int colltool_schedule_send(colltool_schedule schedule, const void* buffer, MPI_Count count,
                                        MPI_Datatype type, int destination);
COLLTOOL_API int colltool_schedule_recv(colltool_schedule schedule, void* buffer, MPI_Count count,
                                        MPI_Datatype type, int source);
/* result = left op right, where `result` may be either operand. `op` is predefined, or from
 * colltool_op_create. */
COLLTOOL_API int colltool_schedule_op(colltool_schedule schedule, const void* left, const void* right,
                                      void* result, MPI_Count count, MPI_Datatype type, MPI_Op op);
COLLTOOL_API int colltool_schedule_copy(colltool_schedule schedule, const void* from, MPI_Count from_count,
                                        MPI_Datatype from_type, void* to, MPI_Count to_count,
                                        MPI_Datatype to_type);
/* This rank's later steps wait for its earlier ones. It sends nothing. */
COLLTOOL_API int colltool_schedule_barrier(colltool_schedule schedule);

/* Collective. Sets `fault` to NULL if the schedules fit together, and otherwise, on all ranks, to a text
 * that says why not. The text lasts until the schedule is verified again or freed. */
COLLTOOL_API int colltool_schedule_verify(colltool_schedule schedule, const char** fault);

/* Collective. Makes a persistent request for the steps so far, which does not need the schedule. */
COLLTOOL_API int colltool_schedule_init(colltool_schedule schedule, colltool_request* request);

#endif
