colltool-schedule(3)

# NAME

colltool-schedule - write, verify and run a collective of your own

# SYNOPSIS

```
#include <colltool/colltool.h>

int colltool_schedule_create(MPI_Comm comm, colltool_schedule *schedule);
int colltool_schedule_free(colltool_schedule *schedule);

int colltool_schedule_send(colltool_schedule schedule, const void *buffer,
        MPI_Count count, MPI_Datatype type, int destination);
int colltool_schedule_recv(colltool_schedule schedule, void *buffer,
        MPI_Count count, MPI_Datatype type, int source);
int colltool_schedule_op(colltool_schedule schedule, const void *left,
        const void *right, void *result, MPI_Count count,
        MPI_Datatype type, MPI_Op op);
int colltool_schedule_copy(colltool_schedule schedule,
        const void *from, MPI_Count from_count, MPI_Datatype from_type,
        void *to, MPI_Count to_count, MPI_Datatype to_type);
int colltool_schedule_barrier(colltool_schedule schedule);

int colltool_schedule_verify(colltool_schedule schedule, const char **fault);
int colltool_schedule_init(colltool_schedule schedule, colltool_request *request);
```

# DESCRIPTION

A schedule lists one rank's part of a collective, in the manner of libNBC: rounds
of steps, with barriers between them. It becomes a persistent request, which runs
under the communicator's driver like any of colltool's own.

*colltool_schedule_create* makes an empty schedule for an intracommunicator, which
must outlive it. Call *colltool_init* first. *colltool_schedule_free* frees it and sets
the handle to COLLTOOL_SCHEDULE_NULL; call it before MPI_Finalize. Both are local.

## Steps

Each of these local calls adds one step. Steps are numbered from 0, barriers
included. Buffers are read and written only while the request runs. Any committed
datatype will do, and a datatype or an operation may be freed once its steps are added.

*colltool_schedule_send*, *colltool_schedule_recv*
	A message. Those between two ranks match in the order written, must have equal
	sizes, and never meet the messages of the program or of another request. A send
	may wait for its receive. The peer may be the rank itself, or MPI_PROC_NULL, but
	not MPI_ANY_SOURCE.

*colltool_schedule_op*
	Sets _result_ to _left_ op _right_. _result_ may be either operand, but must not overlap
	one in part. The operation is a predefined one that suits the datatype, or comes
	from *colltool_op_create*.

*colltool_schedule_copy*
	Copies between two descriptions of equally many bytes.

*colltool_schedule_barrier*
	Ends a round: this rank's later steps wait for all its earlier ones. It sends
	nothing, and ranks need not have the same rounds.

The steps of one round may run in any order or together. So if one writes bytes that
another reads or writes, a barrier must stand between them.

## Verifying

*colltool_schedule_verify* is collective. It runs nothing. It sets \*_fault_ to NULL
if the schedules fit together. Otherwise all ranks get the same text about the first
fault, which lasts until the schedule is verified again or freed. A fault is no error,
so the call still returns MPI_SUCCESS. The text names ranks and steps, and starts with
a code:

_hazard_
	Two steps of one round touch the same bytes, and one of them writes. Data with
	gaps, such as a column of a matrix, is not examined for this.

_unmatched_
	A message has no partner of its size.

_deadlock_
	Steps wait for one another in a cycle if sends are not buffered.

_unverified_
	Rank 0, which collects and checks the steps of all, has too little memory.

It cannot know what the result should be. *colltool-plan*(1) checks that too, for
algorithms of the standard collectives that are written as plugins.

## Running

*colltool_schedule_init* is collective, and makes an inactive persistent request for
the steps so far. It does not verify them. The request does not need the schedule.
Use it with *colltool_start*, *colltool_test*, *colltool_wait* and
*colltool_request_to_mpi*, any number of times, and free it with
*colltool_request_free*.

Steps call MPI, so the progress thread moves them only under MPI_THREAD_MULTIPLE.
At lower thread levels they move when you test or wait, and
COLLTOOL_DRIVER_THREAD is refused.

# RETURN VALUE

MPI_SUCCESS, or an MPI error class after a line on standard error and a call of the
communicator's error handler. A step with a bad argument is not added.

# EXAMPLE

A scan along a chain:

```
int source = rank > 0 ? rank - 1 : MPI_PROC_NULL;
int target = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
double value = rank + 1, before = 0;
colltool_schedule schedule;
colltool_request request;
const char *fault;

colltool_schedule_create(MPI_COMM_WORLD, &schedule);
colltool_schedule_recv(schedule, &before, 1, MPI_DOUBLE, source);
colltool_schedule_barrier(schedule);
colltool_schedule_op(schedule, &before, &value, &value, 1, MPI_DOUBLE, MPI_SUM);
colltool_schedule_barrier(schedule);
colltool_schedule_send(schedule, &value, 1, MPI_DOUBLE, target);

colltool_schedule_verify(schedule, &fault);
if (fault != NULL) {
	puts(fault);
	MPI_Abort(MPI_COMM_WORLD, 1);
}
colltool_schedule_init(schedule, &request);
colltool_schedule_free(&schedule);

colltool_start(&request);
colltool_wait(&request);
colltool_request_free(&request);
```

# SEE ALSO

*colltool*(3), *colltool-plan*(1), *colltool-plugin*(3)
