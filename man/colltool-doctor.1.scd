colltool-doctor(1)

# NAME

colltool doctor - say whether a program will be served here, and what to do if not

# SYNOPSIS

*colltool doctor* [*-n* _N_] [_OPTION_...] [*--* _PROGRAM_]

*srun* ... *colltool doctor* [_OPTION_...] [*--* _PROGRAM_]

# DESCRIPTION

Reads the program's file, which it never runs, and launches a short job of its own on the program's MPI. Without
a program it takes the launcher's MPI. Give it the launcher, options and environment of the real job.

Each line is *ok*, a *warning* that less is served or that it is slower than it could be, or an *error*, with
which nothing is served. Lines that an error makes pointless are left out.

*program*
	The MPI library that it uses, or that its Python's mpi4py does. Static linking, a missing library and
	the set-user-ID bit are errors.

*MPI*
	Its version and ABI, and whether this installation was built for that.

*launcher*
	Whether it works, and starts ranks that the MPI connects.

*binding*, *cores*
	Ranks that are not bound, and ranks that outnumber their processors or their quota.

*shared memory*, *single copy*
	Whether they work on all nodes, and why not.

*GPU*
	Whether buffers may be on one, and what shows that; see *colltool*(7).

*rules*, *settings*, *plugins*
	The rules in force, by precedence, and what is wrong with any of these.

*set-up*
	Only if the ranks refuse all calls, as when their settings differ.

*calls*
	What served a short, a long and a nonblocking allreduce. The job does not ask for MPI_THREAD_MULTIPLE.

# OPTIONS

*-n* _N_
	Ranks to start; 2 by default.

*--launcher* _PROGRAM_, *--launcher-args* _ARGS_, *--rules* _FILE_, *--mca* _NAME_ _VALUE_
	As in *colltool-run*(1).

*--timeout* _SECONDS_
	Give up on a launch that takes this long; 60 by default. Raise it if the launcher waits in a queue.

*--json*
	Print *version* (1), *served* and *findings*, a list of objects with *topic*, *status*, *text* and
	*remedy*. A topic may have several.

# EXIT STATUS

0 if the program will be served, 1 if not.

# EXAMPLES

```
colltool doctor -n 4 -- ./app
srun -n 256 colltool doctor -- python solver.py
```

# SEE ALSO

*colltool-run*(1), *colltool*(7), *colltool-deployment*(7)
