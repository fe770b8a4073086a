colltool(3)

# NAME

colltool - the C interface: blocking, nonblocking and persistent collectives

# SYNOPSIS

```
#include <colltool/colltool.h>    /* pkg-config --cflags --libs colltool */

MPI_Init(&argc, &argv);
colltool_init();

colltool_request request;
colltool_iallreduce(in, out, count, MPI_DOUBLE, MPI_SUM, comm, &request);
compute();
colltool_wait(&request);
```

# SET-UP

*colltool_init*(void)
	Collective over MPI_COMM_WORLD, after MPI_Init. It does nothing under *colltool run*
	or a second time. Without it, calls go to the host MPI. MPI_Finalize cleans up.
	Without *colltool run*, an attribute's delete callback must not call colltool on the
	communicator that is being freed: only the preload sees MPI_Comm_free begin.

*colltool_comm_attach*(comm)
	Collective. Gives an intracommunicator a context of its own, which its duplicates
	share. Needed only where it reaches outside MPI_COMM_WORLD, or where the program
	runs without *colltool run* and the first call on a split communicator is
	nonblocking. Under Open MPI that also holds for a duplicate.

*colltool_comm_last_choice*(comm, &component, &algorithm)
	What served the latest collective: "native" and "" for the host MPI.

*colltool_op_create*(function, commutative, &op), *colltool_op_free*(&op)
	Like MPI's, for operations that nonblocking and persistent calls may use. With any
	other user's operation those calls go to the host MPI, which alone can keep it alive.

*colltool_version*(void)
	Such as "0.1.0".

# COLLECTIVES

For each of barrier, bcast, reduce, allreduce, scan, exscan, reduce_scatter,
reduce_scatter_block, gather, gatherv, scatter, scatterv, allgather, allgatherv,
alltoall, alltoallv, alltoallw, and the last five with *neighbor\_* in front, there are
three functions, as in
*colltool_bcast*, *colltool_ibcast* and *colltool_bcast_init*. They take the arguments
of MPI's large-count functions, with a *colltool_request* for MPI's request, and no
info.

They return MPI's error codes, through the communicator's error handler. All ranks
must make a given call through colltool; under *colltool run*, MPI's own blocking
calls match these.

Starting never waits for a peer. Any number of operations may be outstanding, and
be waited for in any order. Their datatypes, operation and communicator may be freed
meanwhile. Making a persistent request is collective and may wait; each one takes
shared memory as a communicator does (see *colltool*(7)).

# REQUESTS

*colltool_test*(&request, &done), *colltool_wait*(&request), *colltool_waitall*(count, requests)
	A finished request becomes COLLTOOL_REQUEST_NULL unless it is persistent. A null
	or inactive one counts as finished.

*colltool_start*(&request), *colltool_startall*(count, requests), *colltool_request_free*(&request)
	For persistent requests that are not active. Each start reads the buffers afresh,
	and ranks may start different requests in different orders.

*colltool_request_to_mpi*(&request, &mpi_request)
	Trades a started request for an MPI_Request that works in every Wait and Test call,
	also in one array with the program's own. A persistent request stays valid, and is
	inactive once MPI has completed the other.

	Without *colltool run* there are limits. In the MPICH family, MPI_Request_get_status
	does not advance the request, and MPI_Waitall does not poll a file request while it
	waits for this one, so wait for a file request on which a peer depends first. With
	other MPIs, the Wait or Test must be called directly, by code that is loaded at the
	time of the trade; through an address from *dlsym* it would return too early.

# DRIVERS

*colltool_comm_set_driver*(comm, driver) is collective, and sets what moves later
operations; the setting *progress* gives the default. It fails with
MPI_ERR_UNSUPPORTED_OPERATION, and says why, where the thread level cannot
support the driver.

*COLLTOOL_DRIVER_THREAD*
	The progress thread takes every operation that does not finish at its start.
	Across nodes it needs MPI_THREAD_MULTIPLE.

*COLLTOOL_DRIVER_GREQUEST*
	Work moves in test and wait, MPI's included. The thread steps in only when a peer
	waits. Without MPI_THREAD_MULTIPLE it cannot do that for messages or for a user's
	operation, so those move in test and wait alone.

*COLLTOOL_DRIVER_MANUAL*
	Work moves only while colltool itself tests or waits, for any request or in a
	blocking call that it serves. Do not block elsewhere on a rank that needs it.

*COLLTOOL_DRIVER_AUTO*
	The default: as the thread for long messages, and as *COLLTOOL_DRIVER_GREQUEST* for
	short ones.

Under the thread and the default, a call that could not move in the background goes
to the host MPI. Where a rank could start no thread, that holds for all but the manual
driver.

# SEE ALSO

*colltool-cxx*(3), *colltool-schedule*(3) for collectives of your own,
*colltool-rules*(5) for loading rules, *colltool-split*(7), *colltool-rtop*(3),
*dyn_psets*(3), *colltool*(7)
