colltool-run(1)

# NAME

colltool run - run an MPI program with its collectives served by colltool

# SYNOPSIS

*colltool run* *-n* _N_ [_OPTION_...] *--* _PROGRAM_ [_ARGUMENT_...]

*mpiexec* ... *colltool run* [_OPTION_...] *--* _PROGRAM_ [_ARGUMENT_...]

# DESCRIPTION

Puts colltool's preload first in *LD_PRELOAD*, keeping what is there, and becomes
the program. The program must link its MPI dynamically, and every rank of the job
must run under colltool. *colltool*(7) says which calls are served.

# OPTIONS

*-n* _N_
	Start _N_ ranks with the launcher that belongs to the program's MPI.

*--launcher* _PROGRAM_, *--launcher-args* _ARGS_
	Another launcher for *-n*, and more arguments for it, in one word.

*--rules* _FILE_
	Choose algorithms by this file; see *colltool-rules*(5).

*--mca* _NAME_ _VALUE_
	Give a setting; see *colltool*(7).

*--report*, *--report*=_FILE_
	When MPI ends, print the report to standard error, or write it as JSON. Each group of
	spawned processes has a report of its own, with *.spawned-*_ID_ before the file's extension.

*--check*
	Compare each collective's kind, root, operation, datatype and sizes across the
	ranks. If they disagree, rank 0 names them instead of hanging. A blocking call then
	fails on all ranks. A nonblocking one has begun by then, so the job ends, once rank
	0 tests or waits for it or makes a blocking call on that communicator.

*--timeout* _SECONDS_
	As *--check*, and end the job when a blocking collective, or a Wait or Waitall for a
	nonblocking one, has lasted this long. The message names the ranks that have not
	arrived, or says that all have.

*--verify*
	Also run each collective that colltool serves through the host MPI, on
	copies, and fail with MPI_ERR_INTERN if the results differ. Floating-point sums
	and products may differ by rounding and underflow. A user's operation draws only a warning,
	since colltool cannot know whether it rounds. The host may be the one at fault, and the
	message says so: MPICH 4.0.2 gets MPI_MIN and MPI_MAX of large unsigned values wrong.

The last three slow every collective down, so they are for finding faults, not for
production. Making a communicator is not looked at. Persistent requests are only checked, and only when they are made.
Nonblocking calls with a user's operation are not verified, nor are neighborhood collectives on a grid with a periodic
dimension of 1 or 2 ranks, where MPIs differ.

# THE REPORT

There is a row for each collective, communicator size, size range, component and
algorithm, the costliest first. A note gives the reason for each row left to
*native*, or not served by the rules' first choice. For a before and after, run
once with *--mca disable all*.

The JSON has *version* (1), *mpi* (the host MPI's version text), *ranks*, *seconds*
(from MPI_Init to MPI_Finalize) and *calls*, a list of rows with these keys:

*collective*
	In lower case: *allreduce*, *iallreduce*, or *allreduce_init* for the starts of a
	persistent request.

*ranks*, *component*, *algorithm*, *reason*
	The algorithm is empty for *native*.

*min_bytes*, *max_bytes*
	The smallest and largest message size seen, as rules count it. It is 0 where not
	all ranks know it: gatherv, scatterv, alltoallv and alltoallw.

*count*, *bytes*
	Calls, each counted once however many ranks take part, and the sum of their sizes.

*min_seconds*, *mean_seconds*, *max_seconds*, *share*
	Time inside these calls, over the ranks that made them, and its fraction of the
	run. It includes waiting for late ranks. For a nonblocking call it is the time of
	the start alone.

# EXAMPLES

```
colltool run -n 2 --report -- ./app
mpiexec -n 64 colltool run --rules tuned.yaml -- ./app input.dat
colltool run -n 8 --timeout 60 -- python solver.py
```

# SEE ALSO

*colltool*(1), *colltool-doctor*(1), *colltool*(7), *colltool-deployment*(7)
